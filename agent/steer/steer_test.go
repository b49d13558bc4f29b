package steer

import (
	"context"
	"slices"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
)

// busy is a peep in the first of two tool calls.
type busy struct {
	t       *testing.T
	host    *agent.Host
	model   *modeltest.Server
	first   *agent.Ticket
	release chan struct{}
}

func newBusy(t *testing.T, mode string, level agent.Level) *busy {
	b := &busy{t: t, model: modeltest.New(t, modeltest.Call("slow", "{}", "next", "{}")), release: make(chan struct{})}
	t.Setenv("OPENAI_BASE_URL", b.model.URL)
	begun := make(chan struct{})
	slow := agent.Tool{Name: "slow", Level: agent.Guest, Run: func(ctx context.Context, _ agent.Call) (string, error) {
		close(begun)
		select {
		case <-b.release:
			return "slow done", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}}
	secret := agent.Tool{Name: "owners"}
	b.host = agenttest.Host(t, &plugin{config: config{mode}}, slash.New(), model.New(), agenttest.Tools{slow, agenttest.Echo("next"), secret}, loop.New())
	b.first = b.submit(agenttest.From("me", level, "do both"))
	<-begun
	return b
}

func (b *busy) submit(msg agent.Message) *agent.Ticket {
	ticket, err := b.host.Submit(b.t.Context(), msg)
	rig.Check(b.t, err)
	return ticket
}

func reply(ticket *agent.Ticket) string {
	text, err := ticket.Wait()
	if err != nil {
		return "error: " + err.Error()
	}
	return text
}

func TestNewMessageSkipsTheCallsNotYetStarted(t *testing.T) {
	b := newBusy(t, "steer", agent.Household)
	second := b.submit(agenttest.From("me", agent.Owner, "no, the other"))
	close(b.release)
	rig.Equal(t, []string{reply(b.first), reply(second)}, []string{handedOn.EN, "You said: no, the other"})

	requests := b.model.Requests()
	rig.Equal(t, requests[1].Transcript(), []string{
		"user: do both", "assistant: <slow {}><next {}>", "tool: slow done",
		"tool: error: not run: " + errSkipped.Error(), "user: no, the other",
	})
	rig.Equal(t, len(requests[1].Tools), 2) // the lower level holds for the steered turn
	agenttest.Ask(t, b.host, agenttest.From("me", agent.Owner, "and now"))
	rig.Equal(t, len(b.model.Requests()[2].Tools), 3)
}

func TestWhatDoesNotSteer(t *testing.T) {
	for name, edit := range map[string]func(*agent.Message){
		"wait":            func(*agent.Message) {},
		"a follow-up":     func(m *agent.Message) { m.FollowUp = true },
		"a reminder":      func(m *agent.Message) { m.Background = true },
		"a command":       func(m *agent.Message) { m.Text = "/help" },
		"another session": func(m *agent.Message) { m.Peer, m.Text = "you", "/stop" },
	} {
		t.Run(name, func(t *testing.T) {
			b, msg := newBusy(t, map[bool]string{true: "wait", false: "steer"}[name == "wait"], agent.Owner), agenttest.From("me", agent.Owner, "later")
			edit(&msg)
			second := b.submit(msg)
			close(b.release)
			rig.Equal(t, reply(b.first), "You said: next {}")
			_, err := second.Wait()
			rig.Check(t, err)
		})
	}
}

func TestStopCancelsWhatRunsAndWaits(t *testing.T) {
	for _, word := range []string{"Stop!", "/stop", "停"} {
		b := newBusy(t, "wait", agent.Owner)
		waiting, reminder := b.submit(agenttest.From("me", agent.Owner, "later")), agenttest.From("me", agent.Owner, "due")
		reminder.Background = true
		due := b.submit(reminder)
		rig.Equal(t, reply(b.submit(agenttest.From("me", agent.Owner, word))), stopped.EN)
		rig.Equal(t, []string{reply(b.first), reply(waiting)}, slices.Repeat([]string{"error: " + errStopped.Error()}, 2))
		rig.Equal(t, reply(due), "You said: due")
		rig.Equal(t, b.model.Requests()[1].Transcript()[3:], []string{
			"tool: error: not run: the turn was cancelled", "assistant: (not answered)", "user: " + word, "assistant: Stopped.", "user: due",
		})

		rig.Equal(t, agenttest.Ask(t, b.host, agenttest.From("me", agent.Owner, "/stop")), nothing.EN)
		rig.Equal(t, agenttest.Ask(t, b.host, agenttest.From("me", agent.Owner, "stop")), "You said: stop")
	}
}
