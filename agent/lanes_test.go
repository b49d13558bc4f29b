package agent_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

// traffic runs turns that last until they are ended. A turn named "a2" is in
// session a; one whose name starts with a capital is background work.
type traffic struct {
	t       *testing.T
	host    *agent.Host
	started trace
	end     map[string]context.CancelFunc
}

func newTraffic(t *testing.T) *traffic {
	tr := &traffic{t: t, end: map[string]context.CancelFunc{}}
	tr.host = agenttest.Host(t, runner(func(c ctx, t *agent.Turn) error {
		tr.started.add(t.Message.Text)
		<-c.Done()
		return nil
	}))
	return tr
}

func (tr *traffic) submit(names string) {
	for name := range strings.FieldsSeq(names) {
		c, cancel := context.WithCancel(tr.t.Context())
		tr.end[name] = cancel
		msg := from(name[:1], name)
		msg.Background = name[0] < 'a'
		_, err := tr.host.Submit(c, msg)
		rig.Check(tr.t, err)
	}
}

func (tr *traffic) wantStarted(names string) {
	tr.t.Helper()
	synctest.Wait()
	rig.Equal(tr.t, slices.Sorted(slices.Values(tr.started.list())), strings.Fields(names))
}

func TestOneTurnAtATimeInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tr := newTraffic(t)
		tr.submit("a1 a2 a3 a4 b1")
		tr.wantStarted("a1 b1")
		tr.end["a2"]() // gives up while waiting
		tr.wantStarted("a1 b1")
		tr.end["a1"]()
		tr.wantStarted("a1 a3 b1")
	})
}

func TestLiveTalkGoesFirstUnderTheCap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tr := newTraffic(t)
		tr.submit("A B C D")
		tr.wantStarted("A B C") // one place is kept free
		rig.Equal(t, tr.host.Status().Phase, agent.Idle)
		tr.submit("a b")
		tr.wantStarted("A B C a")
		rig.Equal(t, tr.host.Status().Phase, agent.Thinking)
		tr.end["A"]()
		tr.wantStarted("A B C a b")
		tr.end["a"]()
		tr.end["b"]()
		tr.wantStarted("A B C D a b")
	})
}

func TestFloodIsRefusedAndHarmsNoOtherSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tr := newTraffic(t)
		for i := range 32 {
			tr.submit(fmt.Sprint("a", i))
		}
		_, err := tr.host.Submit(t.Context(), from("a", "one more"))
		rig.WantError(t, err, "too many messages")
		tr.submit("b")
		tr.wantStarted("a0 b")
	})
}

func TestClosedKernelRefuses(t *testing.T) {
	k := agenttest.Kernel(t, agenttest.Tape(t), says("hi"))
	k.Close()
	_, err := k.Host("test").Ask(t.Context(), from("me", "hello"))
	rig.WantError(t, err, "stopping")
}
