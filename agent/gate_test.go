package agent_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

// guess submits an unconfirmed turn that speaks and then calls a tool, lets it
// get as far as it can, and checks that the world has seen nothing of it.
func guess(c ctx, t *testing.T) (*agent.Host, *agent.Ticket, *trace) {
	world := &trace{}
	var ran bool
	host := agenttest.Host(t,
		toolbox{{Name: "lamp", Run: func(ctx, agent.Call) (string, error) { world.add("lamp"); return "on", nil }}},
		probe{"observer", func(hook string) error {
			if hook == "SaveState" || hook == "Dispatch" {
				world.add(hook)
			}
			return map[rule]error{first: agent.ErrPass}[rules[hook]]
		}},
		runner(func(c ctx, t *agent.Turn) error {
			ran = true
			t.Say("Sure.")
			t.Call(c, agent.Call{Name: "lamp", Args: "{}"})
			return c.Err()
		}))
	events := host.Subscribe(t.Context())
	msg := from("me", "lamp on")
	msg.Unconfirmed, msg.Watch = true, func(e agent.Event) { world.add(fmt.Sprintf("%T", e)) }
	ticket, err := host.Submit(c, msg)
	rig.Check(t, err)
	synctest.Wait()

	rig.Equal(t, ran, true)
	rig.Equal(t, len(events), 0)
	rig.Equal(t, world.list(), nil)
	rig.Equal(t, agenttest.Lines(t, host.Tape()), nil)
	return host, ticket, world
}

func TestConfirmedTurnActsInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host, ticket, world := guess(t.Context(), t)
		ticket.Confirm()
		ticket.Drop() // too late
		reply, err := ticket.Wait()
		rig.Check(t, err)
		rig.Equal(t, reply, "Sure.")
		rig.Equal(t, world.list(), []string{"agent.Accepted", "agent.Text", "agent.ToolUse", "lamp", "agent.ToolUse", "SaveState", "Dispatch"})
		rig.Equal(t, agenttest.Lines(t, host.Tape()), []string{"user: lamp on", "assistant: Sure."})
	})
}

func TestDroppedTurnNeverWas(t *testing.T) {
	for name, end := range map[string]func(*agent.Ticket, context.CancelFunc){
		"dropped":   func(ticket *agent.Ticket, _ context.CancelFunc) { ticket.Drop(); ticket.Confirm() },
		"cancelled": func(_ *agent.Ticket, cancel context.CancelFunc) { cancel() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, cancel := context.WithCancel(t.Context())
				defer cancel()
				host, ticket, world := guess(c, t)
				end(ticket, cancel)
				if reply, err := ticket.Wait(); reply != "" || !errors.Is(err, agent.ErrDropped) {
					t.Errorf("Wait() = %q, %v", reply, err)
				}
				rig.Equal(t, world.list(), nil)
				rig.Equal(t, agenttest.Lines(t, host.Tape()), nil)

				_, err := host.Ask(t.Context(), from("me", "the lane is free"))
				rig.Check(t, err)
			})
		})
	}
}
