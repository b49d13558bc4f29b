package main

import (
	"bytes"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/cmd"
	"example.com/peep/cmd/standard"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/tape"
)

func TestHelloIsSmallAndItsPrefixStays(t *testing.T) {
	server, home := modeltest.New(t), t.TempDir()
	t.Setenv("OPENAI_BASE_URL", server.URL)
	for range 2 {
		rig.Check(t, cmd.Run(t.Context(), []string{"--home", home, "ask", "hello"}, strings.NewReader(""), io.Discard, t.Output(), standard.Plugins()...))
	}
	first, second := server.Requests()[0], server.Requests()[1]
	if t.Log(len(first.Body), "bytes, with", len(first.Tools), "tools"); len(first.Body) > 7000 {
		t.Error("the budget is 7 KB")
	}
	prefix, _, _ := bytes.Cut(first.Body, []byte(`\n\n(Background data`))
	rig.Equal(t, bytes.HasPrefix(second.Body, prefix), true)
	rig.Equal(t, second.Tools, first.Tools)
}

type counting struct {
	tape.Store
	commits atomic.Int32
}

func (c *counting) Commit(b tape.Batch) error {
	c.commits.Add(1)
	return c.Store.Commit(b)
}

func TestPlainTurnCommitsTwice(t *testing.T) {
	t.Setenv("OPENAI_BASE_URL", modeltest.New(t).URL)
	store := &counting{Store: agenttest.Tape(t)}
	host := agenttest.Kernel(t, store, standard.Plugins()...).Host("test")
	for range 3 {
		rig.Equal(t, agenttest.Ask(t, host, agenttest.From("me", agent.Owner, "hello")), "You said: hello")
	}
	rig.Equal(t, store.commits.Load(), 6)
}
