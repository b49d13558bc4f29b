package notify

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/channels"
	"example.com/peep/internal/intercom"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

// house stands for every channel, and counts the records that are written.
type house struct {
	tape.Store
	channels.Voice
	t       *testing.T
	host    *agent.Host
	notices rig.Output
	writes  rig.Output
}

func inHouse(t *testing.T, test func(*testing.T, *house)) {
	synctest.Test(t, func(t *testing.T) {
		h := &house{Store: agenttest.Tape(t), t: t}
		h.run()
		test(t, h)
	})
}

func (h *house) boot() *agent.Kernel {
	kernel := agenttest.Start(h.t, agent.Options{Device: agenttest.Device(h.t), Store: h, Plugins: []agent.Plugin{slash.New(), New(), h}})
	h.host = kernel.Host("test")
	agent.Provide[channels.Voice](h.host, h)
	return kernel
}

func (h *house) run() {
	_, err := h.boot().Channels()
	rig.Check(h.t, err)
}

func (*house) Name() string { return "house" }

func (h *house) Commit(batch tape.Batch) error {
	for _, record := range batch.Records {
		fmt.Fprintln(&h.writes, record.Key)
	}
	return h.Store.Commit(batch)
}

func (h *house) Dispatch(_ context.Context, t *agent.Turn) error {
	if t.Message.Background {
		fmt.Fprintf(&h.notices, "%s:%s %s\n", t.Message.Channel, t.Message.Peer, t.Reply)
	}
	return nil
}

func (h *house) ask(peer, text string) string {
	defer synctest.Wait()
	return agenttest.Ask(h.t, h.host, agenttest.From(peer, agent.Household, text))
}

func (h *house) send(to string) string { return h.ask("bob", "/message text=Dinner! to="+to) }

func TestMessageIsShownAndInTheTargetsSession(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.ask("ada", "/help")
		h.run() // peers are known after a restart
		for _, to := range []string{"test:ada", "Voice", "term", "ADA", "test:bob"} {
			h.send(to)
		}
		rig.Equal(t, h.notices.String(), "test:ada Dinner!\nvoice:room Dinner!\nterm:local Dinner!\ntest:ada Dinner!\ntest:bob Dinner!\n")
		rig.Equal(t, h.writes.String(), "peer/test:ada\npeer/test:bob\n")
		context, err := tape.Context(h, "voice:room")
		rig.Check(t, err)
		rig.Equal(t, []string{context[0].Text, context[1].Text, context[1].Level},
			[]string{"[Pass on this message from \"test:bob\"]\nDinner!", "Dinner!", "household"})
	})
}

func TestRefusals(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.ask("ada", "/help")
		agenttest.Ask(t, h.host, agenttest.From("eve", agent.Guest, "/help"))
		rig.Equal(t, h.send("eve"), `error: there is no one target "eve": use one of test:ada, test:bob, term, voice`)
		h.host.Report("speaker", agent.Off, "")
		rig.Equal(t, h.send("test"), `error: there is no one target "test": use one of test:ada, test:bob, term`)
		h.boot()
		rig.Equal(t, h.send("term"), "error: not sent: the other channels are open only under `peep run`")
		rig.Equal(t, h.notices.String(), "")
	})
}

func TestTextIsLimited(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		text := strings.Repeat("x", maxText)
		h.ask("bob", "/message to=term text="+text)
		rig.Equal(t, h.ask("bob", "/message to=term text=y"+text), "error: the text has 4001 bytes and the limit is 4000: shorten it")
		rig.Equal(t, h.notices.String(), "term:local "+text+"\n")
	})
}

func TestRateIsLimited(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		for range maxPerMinute {
			h.send("term")
		}
		rig.Equal(t, h.send("term"), "error: not sent: the limit is 10 messages a minute: say it all in one, later")
		time.Sleep(time.Minute)
		rig.Equal(t, h.send("term"), "It is on its way to term.")
		rig.Equal(t, strings.Count(h.notices.String(), "\n"), maxPerMinute+1)
	})
}

func TestOldestPeerIsForgotten(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		for i := maxPeers; i > 0; i-- {
			h.ask(fmt.Sprint("p", i), "/help")
			time.Sleep(time.Second)
		}
		known := h.send("nobody")
		rig.Equal(t, []any{strings.Count(known, "test:"), strings.Contains(known, "p32"), strings.Contains(known, "p31")}, []any{maxPeers, false, true})
	})
}

func TestToolIsSmall(t *testing.T) { agenttest.ToolFits(t, New(), 300) }

// twoRooms stands for a house with other boards.
type twoRooms struct{ intercom.Service }

func (twoRooms) Has(string) bool { return true }

func TestToolIsStillSmallWithRooms(t *testing.T) {
	p := New()
	agent.Provide[intercom.Service](agenttest.Host(t, p), twoRooms{})
	tool := p.(agent.ToolProvider).Tools()[0]
	rig.Equal(t, strings.Contains(string(tool.Parameters), intercom.Everyone), true)
	agenttest.ToolFits(t, agenttest.Tools{tool}, 400)
}
