package mention_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/peep/internal/erase/mention"
	"example.com/peep/internal/rig"
)

func of(t *testing.T, s string) mention.Text {
	text, err := mention.Of(s)
	rig.Check(t, err)
	return text
}

func TestOfRefuses(t *testing.T) {
	for _, short := range []string{"", "  ", "ab", "a b", "...", "猫", "é1"} {
		_, err := mention.Of(short)
		rig.WantError(t, err, "too short")
	}
	_, err := mention.Of(strings.Repeat("x", 5000))
	rig.WantError(t, err, "the limit is 4096")
}

func TestCut(t *testing.T) {
	for _, c := range [][3]string{
		{"zoe", "One. Then ZOË came! Three.\n", "One. Three.\n"},
		{"zoe", "# Me\r\n\r\n- Zoe is 7. Has a cat.\r\n- zoe\r\n1. Tea. For Zoe.\r\n", "# Me\r\n\r\n- Has a cat.\r\n1. Tea.\r\n"},
		{"blue door", "Hi.\nIt is the blue\n  door. Bye.", "Hi.\nBye."},
		{"one. two", "Zero. One. Two. Three.", "Zero. Three."},
		{"a.b@c.org", "Mail a.b@c.org today. Bye.", "Bye."},
		{"厨房", "你好。钥匙在厨房。再见。", "你好。再见。"},
		{"厨房", `Fine. It said "\u53a8\u623f".`, "Fine."},
		{`C:\new`, `Fine. See c:\new.`, "Fine."},
		{"zoe", `{"n":12345678901234567890,"t":"Hi. Zoe.","u":"zoe","l":["zoe",{"Zoe's":1}]}`, `{"l":[{}],"n":12345678901234567890,"t":"Hi."}`},
		{`a<b "c"`, `{"args":"{\"x\":\"a\\u003cb \\\"c\\\"\",\"y\":1}"}`, `{"args":"{\"y\":1}"}`},
		{"tim", "Ask Tim. It is time. Tim's here. Two Tims. Intimate.", "It is time. Intimate."},
		{"zanzibar", "Hi. Zanzibari food.", "Hi."},
		{"0612345678", "Hi. Call 06 12 34 56 78. Bye.", "Hi. Bye."},
		{"12 25", "It is 1-2-2-5. Or 1225. Not 2030-12-25.", "Not 2030-12-25."},
		{"tim", `{"time": 1, "timer": true}`, `{"time": 1, "timer": true}`},
		{"2026", `{"due":"2026-01-31T08:00:00Z","pin":2026,"n":120260}`, `{"due":"2026-01-31T08:00:00Z","n":120260}`},
		{"zoe", "{\"a\":\"zoe\",\"b\":1}\n{\"a\":\"Hi. Zoe. Bye.\"}\n", "{\"b\":1}\n{\"a\":\"Hi. Bye.\"}\n"},
	} {
		rig.Equal(t, of(t, c[0]).Cut(c[1]), c[2])
	}
}

func TestNothingIsLeftOfRandomMentions(t *testing.T) {
	random, text := rand.New(rand.NewPCG(1, 2)), of(t, "Top sécret")
	parts := []string{"top", "TOP ", "secret", "SÉCRET", `\u0073ecret`, " ", "\n", ". ", "- ", "x", `\`, `"`, "。", "\xff"}
	for range 5000 {
		var s strings.Builder
		for range random.IntN(20) {
			s.WriteString(parts[random.IntN(len(parts))])
		}
		if rest := text.Cut(s.String()); text.In(rest) || !text.In(s.String()) && rest != s.String() {
			t.Fatalf("%q is cut to %q", s.String(), rest)
		}
		value, _ := json.Marshal([]string{s.String()})
		var rest []string
		if err := json.Unmarshal(text.CutJSON(value), &rest); err != nil || text.In(strings.Join(rest, "")) {
			t.Fatalf("%s is cut to %q: %v", value, rest, err)
		}
	}
}
