package rooms

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/intercom"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

// alone is a board with no broker, whose speaker never gets to what waits. Its latest receipt is in answer.
func alone(host *agent.Host) (_ *plugin, answer *receipt) {
	p, answer := New().(*plugin), new(receipt)
	p.host, p.me, p.now = host, "hall", agenttest.Noon
	p.own = neighbour{name: p.me, online: true, card: card{Room: "Hall", Hears: []string{"hi"}, Speaks: true}}
	p.send = func(_ string, payload []byte, _ bool) { _ = json.Unmarshal(payload, answer) }
	return p, answer
}

func TestLimitsAtTheirEdges(t *testing.T) {
	host := agenttest.Host(t)
	meet := func(boards int, name, room string) error {
		p, _ := alone(host)
		for i := range boards - 1 {
			p.Receive(fmt.Sprintf("peep/%d/room", i), []byte(`{"room":"Shed"}`), true)
		}
		if p.Receive("peep/"+name+"/room", fmt.Appendf(nil, `{"room":%q}`, room), true); p.neighbours[name] == nil {
			return errors.New("ignored")
		}
		return nil
	}
	rig.Edge(t, maxBoards, func(n int) error { return meet(n, "last", "Loft") }, "ignored")
	rig.Edge(t, maxName, func(n int) error { return meet(1, strings.Repeat("x", n), "Loft") }, "ignored")
	rig.Edge(t, maxName, func(n int) error { return meet(1, "loft", strings.Repeat("x", n)) }, "ignored")

	tell := func(times, size int) error {
		p, answer := alone(host)
		for i := range times {
			p.Receive("peep/loft/room/tell", fmt.Appendf(nil, `{"id":"%d","text":%q}`, i, strings.Repeat("x", size)), false)
		}
		if answer.Outcome != accepted {
			return fmt.Errorf("the outcome is %q", answer.Outcome)
		}
		return nil
	}
	rig.Edge(t, intercom.MaxText, func(n int) error { return tell(1, n) }, `""`)
	rig.Edge(t, maxWaiting, func(n int) error { return tell(n, 1) }, "busy")
}
