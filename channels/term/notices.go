package term

import (
	"context"
	"fmt"

	"example.com/peep/agent"
	"example.com/peep/internal/console"
	"example.com/peep/internal/control"
	"example.com/peep/internal/jobs"
)

// Dispatch shows a notice, such as a reminder, here and in each `peep chat`.
// With nobody at either, it is said aloud too.
func (p *plugin) Dispatch(ctx context.Context, t *agent.Turn) error {
	if t.Message.Channel != p.Name() || !t.Message.Background || t.Reply == "" && t.Err == nil {
		return nil
	}
	if t.Err != nil {
		console.Complain(p.run.ErrOrStderr(), fmt.Errorf("%s: %w", t.Message.Origin, t.Err))
		return nil
	}
	fmt.Fprintln(p, console.Printable(t.Reply))
	p.notices.Send(t.Reply)
	if voice, ok := agent.Lookup[jobs.Bell](p.host); ok && p.readers.Load() == 0 {
		_ = voice.Notify(ctx, t) // it has been shown, and a speaker's faults are in the health list
	}
	return nil
}

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{{Name: control.Notices, Run: func(ctx context.Context, _ func(any) error, progress func(any)) (any, error) {
		p.readers.Add(1)
		defer p.readers.Add(-1)
		for text := range p.notices.Subscribe(ctx, 32) {
			progress(text)
		}
		return "", nil
	}}}
}
