package control

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

// FuzzRequests holds that each request is answered without a panic, and that the first line that is none ends the connection.
func FuzzRequests(f *testing.F) {
	f.Add(`{"command":"tape.commit","args":{"Entries":[{"session":"term:local","turn":"1","time":"2030-06-14T12:00:00Z","kind":"message","role":"user","text":"tea"}],` +
		`"Records":[{"Space":"s","Key":"k","Value":"MQ=="}]}}` + "\n" + `{"command":"history","args":{"Before":9,"Limit":1}}`)
	f.Add(`{"command":"tape.read","args":{"Session":"a","After":1,"Before":3,"Limit":2,"Newest":true,"Anchors":true}}`)
	f.Add(`{"command":"tape.search","args":{"words":"tea","limit":-1}}` + "\r\n" + `{"command":"tape.records","args":{"Space":"s","Key":""}}`)
	f.Add(`{"command":"ask","args":{"session":"a","text":"hi","images":["R0lGODlh"],"wait":true}}` + "\n" + `{"command":"status"}` + "\nnull\n{")
	host := agenttest.Host(f)
	dial := serve(f, slices.Concat(AgentCommands(host), TapeCommands(host.Tape(), f.TempDir()))...)
	f.Fuzz(func(t *testing.T, lines string) {
		rig.Frugal(t, len(lines))
		c := dial(t)
		for line := range strings.SplitSeq(lines, "\n") {
			_, err := io.WriteString(c.conn, line+"\n")
			var r reply
			for err == nil && !r.Done {
				err = c.in.Decode(&r)
			}
			if sound := json.Unmarshal([]byte(line), new(request)) == nil; sound != r.Done || strings.Contains(r.Error, " panicked at ") {
				t.Errorf("%q gave %+v, and the error %v", line, r, err)
			}
			if err != nil {
				return
			}
		}
	})
}
