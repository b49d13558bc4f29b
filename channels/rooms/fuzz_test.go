package rooms

import (
	"strings"
	"testing"

	"example.com/peep/internal/intercom"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

// FuzzMessages gives a board lines of a topic and a payload. Whatever they say, the names that it keeps are fit to show.
func FuzzMessages(f *testing.F) {
	const loft = "loft/status online\n" + `loft/room {"room":"Loft","hears":["hi"],"speaks":true}` + "\n"
	f.Add(loft + `loft/room/claim {"word":"hi","level":-20}` + "\n" + `loft/room/take {"word":"hi"}`)
	f.Add(loft + `loft/room/saying {"words":["hi"]}` + "\n" + `hall/room/claim {"word":"hi"}`)
	f.Add(`loft/room/tell {"id":"1","to":"the hall","text":"Tea"}` + "\n" + `loft/room/told/hall {"id":"1","outcome":"said"}`)
	host := agenttest.Host(f)
	f.Fuzz(func(t *testing.T, messages string) {
		rig.Frugal(t, len(messages))
		p, _ := alone(host)
		for line := range strings.Lines(messages) {
			topic, payload, _ := strings.Cut(strings.TrimSpace(line), " ")
			p.Receive("peep/"+topic, []byte(payload), false)
		}
		for name, n := range p.neighbours {
			if !plain(name, n.Room, n.Group) || !plain(n.saying...) || name == p.me {
				t.Errorf("it keeps %q: %+v", name, n)
			}
		}
		for range len(p.speech) {
			if s := <-p.speech; strings.TrimSpace(s.Text) == "" || len(s.Text) > intercom.MaxText || !plain(s.from, s.ID) {
				t.Errorf("it would say %+v", s)
			}
		}
	})
}
