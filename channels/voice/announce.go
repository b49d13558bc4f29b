package voice

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio/speech"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/tags"
	"example.com/peep/tape"
)

// speakerStart covers the supervisor's first five tries at a card that is late at boot.
const speakerStart = 16 * time.Second

var errNoSpeaker = errors.New("there is no speaker: connect one, or set voice.speaker")

// Announce implements [channels.Voice].
func (p *plugin) Announce(ctx context.Context, text string) error {
	if !p.HasSpeaker() {
		return errNoSpeaker
	}
	_, err := p.announce(ctx, text, "")
	return err
}

// Dispatch says a notice, such as a reminder. With no speaker it is only shown.
func (p *plugin) Dispatch(ctx context.Context, t *agent.Turn) error {
	if slices.ContainsFunc(t.Entries(), func(e tape.Entry) bool { return e.Kind == tape.ToolCall && (e.Name == "timer" || e.Name == "schedule") }) {
		p.mouth.phrases.want() // the network may be down when it rings
	}
	if t.Message.Channel != p.Name() || !t.Message.Background || t.Reply == "" {
		return nil
	}
	if !p.running.Load() {
		return errors.New("only `peep run` has a speaker")
	}
	said, err := p.notify(ctx, t)
	if !errors.Is(err, aloud.ErrStopped) {
		return err
	}
	if len(t.Entries()) > 0 {
		p.account(noteOf(t), said, true, nil)
	}
	return nil
}

// Steer keeps a notice's own context, since that of Dispatch outlasts a "stop".
func (p *plugin) Steer(ctx context.Context, t *agent.Turn) error {
	if t.Message.Background {
		p.turnContext.Set(t, ctx)
	}
	return nil
}

// Notify implements [jobs.Bell]. A "stop" in the notice's session cancels its turn, and waits behind it.
func (p *plugin) Notify(ctx context.Context, t *agent.Turn) error {
	if !p.HasSpeaker() {
		return errNoSpeaker
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if turn := p.turnContext.Get(t); turn != nil {
		defer context.AfterFunc(turn, func() { stop(aloud.ErrStopped) })()
	}
	_, err := p.notify(ctx, t)
	return err
}

// notify returns after the words. A ring goes on by itself, and leaves the session free for "stop".
func (p *plugin) notify(ctx context.Context, t *agent.Turn) (delivery, error) {
	if p.opening != nil { // what was due while peep was off comes at once, and only once
		select {
		case <-p.opening.Done():
		case <-ctx.Done():
		}
	}
	text, instead, job := t.Reply, "", jobs.NoticeOf(ctx)
	if job.Kind != "" {
		instead = ringPhrase(job.Kind).In(p.host.Device.Language)
	}
	said, err := p.announce(ctx, text, instead)
	if job.Insists && p.HasSpeaker() && !errors.Is(err, aloud.ErrStopped) {
		ctx, release := p.hold(context.WithoutCancel(ctx), &p.rings)
		go func() {
			defer release()
			p.ring(ctx, p.config.Ring, func() { _, _ = p.announce(ctx, text, instead) }) // its faults are in the health list
		}()
	}
	return said, err
}

// announce starts with a cue, which is heard even when the synthesiser is down.
// So is instead, a fixed phrase, if there is one.
func (p *plugin) announce(ctx context.Context, text, instead string) (delivery, error) {
	ctx, cancel := p.whileAlive(ctx)
	defer cancel(nil)
	var splitter speech.Splitter
	var whole []sentence
	for _, s := range append(splitter.Write(tags.Strip(text)), splitter.Flush()...) {
		whole, instead = append(whole, sentence{text: s, instead: instead}), ""
	}
	if len(whole) == 0 {
		return delivery{}, nil
	}
	if !p.mouth.absent.Load() {
		whole = slices.Insert(whole, 0, sentence{sound: cueNotice.sound()})
	}
	return p.mouth.recite(ctx, whole...)
}

// whileAlive also ends when `peep run` does.
func (p *plugin) whileAlive(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	detach := context.AfterFunc(p.alive, func() { cancel(nil) })
	return ctx, func(why error) {
		detach()
		cancel(why)
	}
}
