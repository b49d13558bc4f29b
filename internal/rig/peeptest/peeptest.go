// Package peeptest runs peep's commands in the test's own process, through the
// entry that main uses.
package peeptest

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/prompt"
	"example.com/peep/agent/recovery"
	"example.com/peep/agent/slash"
	"example.com/peep/agent/tools"
	"example.com/peep/channels/term"
	"example.com/peep/cmd"
	"example.com/peep/internal/rig"
)

// Peep is a home folder and a build: the terminal's plugins, and any more.
type Peep struct {
	Home string

	t    testing.TB
	more []func() agent.Plugin
}

// New makes a home folder, with config as its peep.yaml unless that is empty.
func New(t testing.TB, config string, more ...func() agent.Plugin) *Peep {
	t.Helper()
	p := &Peep{Home: t.TempDir(), t: t, more: more}
	if config != "" {
		p.Configure(config)
	}
	return p
}

// Configure replaces peep.yaml.
func (p *Peep) Configure(config string) {
	p.t.Helper()
	if err := os.WriteFile(filepath.Join(p.Home, "peep.yaml"), []byte(config), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// Exec runs a command, for which the end of ctx is a signal.
func (p *Peep) Exec(ctx context.Context, in io.Reader, out, log io.Writer, args ...string) error {
	plugins := []agent.Plugin{recovery.New(), slash.New(), prompt.New(), model.New(), tools.Clock(), term.New()}
	for _, plugin := range p.more {
		plugins = append(plugins, plugin())
	}
	return cmd.Run(ctx, slices.Concat([]string{"--home", p.Home}, args), in, out, log, append(plugins, loop.New())...)
}

// Try runs a command to its end, and returns its standard output.
func (p *Peep) Try(stdin string, args ...string) (string, error) {
	var out rig.Output
	err := p.Exec(p.t.Context(), strings.NewReader(stdin), &out, p.t.Output(), args...)
	return out.String(), err
}

// Do is Try for a command that must succeed.
func (p *Peep) Do(args ...string) string {
	p.t.Helper()
	out, err := p.Try("", args...)
	if err != nil {
		p.t.Fatalf("peep %s: %v", strings.Join(args, " "), err)
	}
	return out
}

// Running is a `peep run`.
type Running struct {
	Stdin    io.Writer
	Out, Log rig.Output
	Wait     func() error // for it to end by itself
	Stop     func() error // as SIGTERM does
}

// Start begins `peep run`, and returns once it is up.
func (p *Peep) Start(flags ...string) *Running {
	p.t.Helper()
	ctx, cancel := context.WithCancel(p.t.Context())
	in, typed := io.Pipe()
	r := &Running{Stdin: typed}
	done := make(chan error, 1)
	go func() {
		err := p.Exec(ctx, in, &r.Out, &r.Log, append([]string{"run"}, flags...)...)
		typed.Close()
		r.Out.End(err)
		r.Log.End(err)
		done <- err
	}()
	r.Wait = sync.OnceValue(func() error { return <-done })
	r.Stop = func() error { cancel(); return r.Wait() }
	p.t.Cleanup(func() {
		if err := r.Stop(); p.t.Failed() {
			p.t.Logf("peep run: %v\n%s%s", err, &r.Log, &r.Out)
		}
	})
	r.Log.Await(p.t, "peep is up")
	return r
}
