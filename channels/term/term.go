// Package term is the terminal of `peep run`: a typed line is a message, an
// empty one starts listening, and what is said aloud is shown.
package term

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/channels"
	"example.com/peep/internal/console"
)

// New returns the plugin.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	run  *cobra.Command // has the streams
	host *agent.Host
	mu   sync.Mutex // over the output
}

func (*plugin) Name() string                  { return "term" }
func (p *plugin) ExtendCLI(prog *cli.Program) { p.run = prog.Run }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	return []agent.Channel{{Name: p.Name(), Run: p.serve}}, nil
}

func (p *plugin) serve(ctx context.Context) error {
	ignoreBackgroundReads()
	events := p.host.Subscribe(ctx)
	var typing sync.WaitGroup
	defer typing.Wait()
	typing.Go(func() { p.converse(ctx) })

	for e := range events {
		switch e := e.(type) {
		case agent.Wake:
			fmt.Fprintln(p, "(listening)")
		case agent.Heard:
			fmt.Fprintln(p, "you:", console.Printable(e.Text))
		case agent.Saying:
			fmt.Fprintln(p, "peep:", console.Printable(e.Text))
		}
	}
	return nil
}

func (p *plugin) converse(ctx context.Context) {
	in := p.run.InOrStdin()
	p.host.Report(p.Name(), agent.OK, "type a message and press Enter")
	for line, err := range console.Lines(ctx, in) {
		if err == nil {
			err = p.obey(ctx, line)
		}
		if err != nil && ctx.Err() == nil {
			console.Complain(p.run.ErrOrStderr(), err)
		}
	}
	if ctx.Err() == nil {
		p.host.Report(p.Name(), agent.Off, "no input here: use `peep ask` or `peep chat`")
	}
}

func (p *plugin) obey(ctx context.Context, line string) error {
	if line != "" {
		return console.Reply(p, func(say func(string)) error {
			_, err := p.host.Ask(ctx, console.Message(line, say))
			return err
		})
	}
	if voice, ok := agent.Lookup[channels.Voice](p.host); ok {
		return voice.Listen()
	}
	return errors.New("type a message first")
}

// Write lets replies and captions, which come from two goroutines, share the output.
func (p *plugin) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.run.OutOrStdout().Write(text)
}
