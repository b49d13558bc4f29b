package link

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"example.com/peep/internal/rig"
)

// FuzzRequest holds that a request is refused in one line or is text, and that its id comes back as it was sent.
func FuzzRequest(f *testing.F) {
	for _, payload := range []string{"\ufeffhello", `{"id":"7","text":"hi","speak":true}`, `{"id":1e3,"wait":0}`, "{\"id\":\"a\"}\n\x89PNG\r\n\x1a\n"} {
		f.Add([]byte(payload))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		rig.Frugal(t, len(payload))
		for _, parse := range []func([]byte) (*request, error){parseRequest, parseMedia} {
			req, err := parse(payload)
			if err != nil {
				rig.WantError(t, err, ": ")
			} else if !utf8.ValidString(req.text) || req.text == "" && !req.sound {
				t.Errorf("it took %q", req.text)
			}
			var back struct {
				ID id `json:"reply_to"`
			}
			rig.Check(t, json.Unmarshal(encode(reply{ReplyTo: req.id}), &back))
			rig.Equal(t, back.ID, req.id)
		}
	})
}
