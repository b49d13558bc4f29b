package control

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

// serve starts a server with these commands, and gives a way to connect to it.
func serve(t testing.TB, commands ...agent.Command) (dial func(testing.TB) *Client) {
	home := t.TempDir()
	server, err := Serve(t.Context(), home, true, commands)
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, server.Close()) })
	return func(t testing.TB) *Client {
		c, err := Dial(t.Context(), home)
		rig.Check(t, err)
		t.Cleanup(func() { c.Close() })
		return c
	}
}

func TestTheLimitOfARequest(t *testing.T) {
	c := serve(t, agent.Command{Name: "take", Run: func(context.Context, func(any) error, func(any)) (any, error) { return nil, nil }})(t)
	text := strings.Repeat("x", maxRequest-len(`{"command":"take","args":""}`+"\n"))
	rig.WantError(t, c.Call("take", text+"x", nil), "larger than the 8 MiB")
	rig.Check(t, c.Call("take", text, nil))

	_, _ = io.WriteString(c.conn, rig.Padded(`{"command":"take"}`, maxRequest)+"\n") // it may hang up before the end
	rig.Equal(t, c.in.Decode(new(reply)) != nil, true)
}

func TestLimitsOfAPageOfHistory(t *testing.T) {
	for _, c := range []struct{ turns, size, first int }{
		{turns: maxTurns, size: 1, first: maxTurns},
		{turns: maxTurns + 1, size: 1, first: maxTurns},
		{turns: 2, size: maxHistory, first: 2},
		{turns: 2, size: maxHistory + 1, first: 1},
	} {
		host := agenttest.Host(t)
		var b tape.Batch
		for i := range c.turns {
			b.Entries = append(b.Entries, tape.Entry{
				Session: "term:local", Turn: fmt.Sprint(i), Time: agenttest.Noon(), Kind: tape.Message, Role: tape.User, Text: strings.Repeat("x", c.size),
			})
		}
		rig.Check(t, host.Tape().Commit(b))
		p, err := history(t.Context(), host, historyQuery{Limit: 10 * maxTurns})
		rig.Check(t, err)
		rig.Equal(t, []any{len(p.Turns), p.Before != 0}, []any{c.first, c.first < c.turns})
	}
}
