package mention_test

import (
	"encoding/json"
	"strings"
	"testing"

	"example.com/peep/internal/erase/mention"
	"example.com/peep/internal/rig"
)

// FuzzCut holds that no mention is left in prose, and that JSON stays JSON.
func FuzzCut(f *testing.F) {
	f.Add("- Hi. My PIN is 12 34! Bye\n", "1234")
	f.Add(`{"a":["Caf\u00e9 Noir. Yes",1],"cafe noir":2}`, "café noir")
	f.Fuzz(func(t *testing.T, s, secret string) {
		text, err := mention.Of(secret)
		if err != nil {
			return
		}
		rig.Frugal(t, len(s))
		if rest := text.Cut(s); !strings.ContainsAny(s, "{[") && text.In(rest) {
			t.Errorf("%q is left", rest)
		}
		if rest := text.CutJSON([]byte(s)); json.Valid([]byte(s)) && rest != nil && !json.Valid(rest) {
			t.Errorf("%q is no JSON", rest)
		}
	})
}
