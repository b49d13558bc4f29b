package cmd_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
)

func TestAChatGivesTheTapeToRun(t *testing.T) {
	peep, _ := scripted(t)
	in, typed := io.Pipe()
	var out rig.Output
	ended := make(chan error, 1)
	go func() { ended <- peep.Exec(t.Context(), in, &out, t.Output(), "chat") }()
	fmt.Fprintln(typed, "before")
	out.Await(t, "You said: before")

	peep.Start()
	fmt.Fprintln(typed, "after")
	out.Await(t, "You said: after")
	typed.Close()
	rig.Check(t, <-ended)
	rig.Equal(t, strings.Count(peep.Do("tape", "export"), "\n"), 4)
}

func TestASignalToOneAskSparesAnother(t *testing.T) {
	first, second, cancelled := make(chan struct{}), make(chan struct{}), make(chan struct{})
	peep, _ := scripted(t,
		modeltest.Steps(modeltest.Signal(first), modeltest.Until(nil), modeltest.Signal(cancelled)),
		modeltest.Steps(modeltest.Signal(second), modeltest.Until(cancelled), modeltest.Say("Still here.")))
	ctx, signal := context.WithCancel(t.Context())
	defer signal()
	ended := make(chan error, 1)
	go func() { ended <- peep.Exec(ctx, strings.NewReader(""), io.Discard, t.Output(), "ask", "one") }()
	<-first
	go func() { <-second; signal() }()
	rig.Equal(t, peep.Do("ask", "--session", "other", "two"), "Still here.\n")
	rig.WantError(t, <-ended, "canceled")
}
