package tags

import (
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestHoweverItIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	longestTag, tooLong := rig.Padded("[mood:happy", longest-1)+"]", rig.Padded("[mood:happy", longest)+"]"
	for in, want := range map[string]string{
		"<think>plan [mood:sad] a<b</think>\n\nHello.":    "Hello.",
		"Hi <THINKING>hm</THINKING> there":                "Hi there",
		"[THINK]hm[/THINK]Yes":                            "Yes",
		"Yes.<think>never closed":                         "Yes.",
		"[mood:happy] Hi! [Mood: Sad] Bye.[mood:sleepy]":  "{happy}Hi! {sad}Bye.{sleepy}",
		`<mood>love</mood>a <mood name="angry"/>b`:        "{love}a {angry}b",
		"3 < 5, a[0], [think twice](url), [mood board] <": "3 < 5, a[0], [think twice](url), [mood board] <",
		"你好[mood:开心] 呀":                                   "你好{开心} 呀",
		longestTag:                                        "{happy}",
		tooLong:                                           tooLong,
	} {
		for longestPiece := 1; longestPiece <= len(in); longestPiece++ {
			var got strings.Builder
			f := Filter{Text: func(s string) { got.WriteString(s) }, Mood: func(s string) { got.WriteString("{" + s + "}") }}
			for rest := in; rest != ""; {
				n := 1 + random.IntN(min(longestPiece, len(rest)))
				f.Write(rest[:n])
				rest = rest[n:]
			}
			if f.Flush(); got.String() != want {
				t.Fatalf("%q in pieces of up to %d gave %q, want %q", in, longestPiece, &got, want)
			}
		}
	}
}

func TestPlainTextIsNotHeldBack(t *testing.T) {
	var got string
	f := Filter{Text: func(s string) { got += s }}
	if f.Write("So 3 < 5. [1] <t"); got != "So 3 < 5. [1] " {
		t.Errorf("got %q", got)
	}
}
