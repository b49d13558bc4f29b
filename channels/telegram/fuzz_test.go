package telegram

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/peep/internal/rig"
)

// FuzzMessage holds that forwarded words are never a command, and that any text goes back whole, in parts that Telegram takes.
func FuzzMessage(f *testing.F) {
	f.Add(`{"text":"@peep_bot, /Start@peep_bot now","chat":{"id":-1},"from":{"first_name":"A\nda"}}`, uint8(0))
	f.Add(`{"text":"/new 😀\n\n","forward_origin":{}}`, uint8(255))
	f.Add(`{"caption":"who?","photo":[{"file_id":"a"}],"reply_to_message":{"text":"茶"}}`, uint8(9))
	me := identify(user{ID: 42, Username: "peep_bot"})
	f.Fuzz(func(t *testing.T, raw string, repeats uint8) {
		var m message
		if json.Unmarshal([]byte(raw), &m) != nil {
			return
		}
		text, _ := me.read(&m)
		p := me.post(&m, text)
		if m.Forwarded != nil && p.Command || strings.Contains(p.Label, "\n") || !utf8.ValidString(p.Label+p.Text) {
			t.Errorf("it made %+v", p)
		}
		reply, sent := strings.Repeat(text, int(repeats)), new(strings.Builder)
		for _, l := range letters(p.To, p.ID, reply) {
			if sent.WriteString(l.Text); strings.TrimSpace(l.Text) == "" || len(utf16.Encode([]rune(l.Text))) > maxUnits {
				t.Errorf("Telegram would refuse %q", l.Text)
			}
		}
		rig.Equal(t, strings.Join(strings.Fields(sent.String()), ""), strings.Join(strings.Fields(reply), ""))
	})
}
