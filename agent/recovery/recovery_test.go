package recovery_test

import (
	"context"
	"errors"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/recovery"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/tape"
)

// board loses its power, and with it every later write, while its tool runs.
type board struct {
	tape.Store
	dead      bool
	runs      int
	delivered []string
}

func (*board) Name() string { return "board" }

func (b *board) Commit(batch tape.Batch) error {
	if b.dead {
		return errors.New("no power")
	}
	return b.Store.Commit(batch)
}

func (b *board) Tools() []agent.Tool {
	return []agent.Tool{{Name: "unlock", Run: func(context.Context, agent.Call) (string, error) {
		b.runs++
		b.dead = true
		return "open", nil
	}}}
}

func (b *board) Dispatch(_ context.Context, t *agent.Turn) error {
	if !b.dead {
		b.delivered = append(b.delivered, t.Message.Peer+" "+t.Message.ID+" "+t.Reply[:13])
	}
	return nil
}

func TestPowerCutInACall(t *testing.T) {
	server := modeltest.New(t, modeltest.Call("absent", "{}"), modeltest.Call("unlock", "{}"))
	t.Setenv("OPENAI_BASE_URL", server.URL)
	b := &board{Store: agenttest.Tape(t)}
	boot := func() *agent.Kernel {
		b.dead = false
		return agenttest.Kernel(t, b, recovery.New(), loop.New(), model.New(), b)
	}
	msg := agent.Message{ID: "7", Channel: "test", Peer: "phone", Level: agent.Owner, Text: "open up"}
	_, err := boot().Host("test").Ask(t.Context(), msg)
	rig.WantError(t, err, "no power")

	boot() // a passing command, which runs no channel
	for range 2 {
		channels, err := boot().Channels()
		rig.Check(t, err)
		for _, c := range channels {
			rig.Check(t, c.Run(t.Context()))
		}
	}
	rig.Equal(t, b.delivered, []string{"phone 7 I was cut off"})
	lines := agenttest.Lines(t, b)
	rig.Equal(t, lines[3:len(lines)-1], []string{"tool_call unlock: {}", "tool_result unlock!: outcome unknown"})

	_, err = boot().Host("test").Ask(t.Context(), msg) // the server checks the history
	rig.Check(t, err)
	boot()
	rig.Equal(t, b.runs, 1)
	rig.Equal(t, len(agenttest.Lines(t, b)), len(lines)+2)
}
