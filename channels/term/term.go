// Package term is the terminal of `peep run`: a typed line is a message, an
// empty one starts listening, and what is said aloud is shown.
package term

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/channels"
	"example.com/peep/internal/console"
	"example.com/peep/internal/fanout"
)

// scriptAhead keeps piped lines from filling their session's queue.
const scriptAhead = 16

// New returns the plugin.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	run  *cobra.Command // has the streams
	host *agent.Host
	mu   sync.Mutex // over the output

	readers atomic.Int32 // this terminal, while it has input, and each `peep chat`
	notices fanout.Stream[string]
}

func (*plugin) Name() string                  { return console.Channel }
func (p *plugin) ExtendCLI(prog *cli.Program) { p.run = prog.Run }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	return []agent.Channel{{Name: p.Name(), Run: fanout.Early(p.host.Subscribe, p.serve)}}, nil
}

func (p *plugin) serve(ctx context.Context, events <-chan agent.Event) error {
	ignoreBackgroundReads()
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
	p.readers.Add(1)
	replies := console.Replies{Out: p, Done: func(err error) {
		if err != nil && ctx.Err() == nil {
			console.Complain(p.run.ErrOrStderr(), err)
		}
	}}
	script, lines := !console.IsTerminal(in), 0
	for line, err := range console.Lines(ctx, in) {
		if err == nil && line == "" {
			err = p.listen()
		}
		if err != nil || line == "" {
			replies.Done(err)
			continue
		}
		replies.Start(func(say func(string)) func() error { return p.submit(ctx, line, script, say) })
		if lines++; script && lines%scriptAhead == 0 {
			replies.Wait()
		}
	}
	replies.Wait()
	p.readers.Add(-1)
	if ctx.Err() == nil {
		p.host.Report(p.Name(), agent.Off, "no input here: use `peep ask` or `peep chat`")
	}
}

func (p *plugin) submit(ctx context.Context, line string, script bool, say func(string)) (wait func() error) {
	msg := console.Message(line, say)
	msg.FollowUp = script
	ticket, err := p.host.Submit(ctx, msg)
	return func() error {
		if err == nil {
			_, err = ticket.Wait()
		}
		return err
	}
}

func (p *plugin) listen() error {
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
