package voice

import (
	"context"
	"io"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/audio/vad"
)

// HasSpeaker implements [aloud.Service].
func (p *plugin) HasSpeaker() bool { return p.running.Load() && !p.mouth.absent.Load() }

// UntilHushed implements [aloud.Service].
func (p *plugin) UntilHushed(ctx context.Context) (context.Context, func()) {
	return p.hold(ctx, &p.music)
}

// Play implements [aloud.Service].
func (p *plugin) Play(ctx context.Context, src audio.Source) (time.Duration, error) {
	defer closeWith(ctx, src)()
	if !p.HasSpeaker() {
		return 0, errNoSpeaker
	}
	p.mouth.awaitSpeaker(ctx)
	played, err := p.mouth.mixer.Background(ctx, src)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return played.Length, err
}

// Speak implements [aloud.Service].
func (p *plugin) Speak(ctx context.Context, src audio.Source, text string) error {
	if !p.HasSpeaker() {
		src.Close()
		return errNoSpeaker
	}
	ctx, cancel := p.whileAlive(ctx)
	defer cancel(nil)
	_, err := p.mouth.recite(ctx, sentence{text: text, sound: src})
	return err
}

// closeWith closes src when ctx ends, which ends a blocked Read, or else when done is called.
func closeWith(ctx context.Context, src io.Closer) (done func()) {
	done = sync.OnceFunc(func() { src.Close() })
	closeOnce, detach := done, context.AfterFunc(ctx, done)
	return func() {
		detach()
		closeOnce()
	}
}

// lenders are the plugins that have a say in what follows a wake word.
type lenders struct {
	mu       sync.Mutex
	arbiters []aloud.Arbiter
	handlers []aloud.Handler
}

func (l *lenders) list() ([]aloud.Arbiter, []aloud.Handler) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.arbiters, l.handlers
}

// Arbitrate implements [aloud.Service].
func (l *lenders) Arbitrate(a aloud.Arbiter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.arbiters = append(l.arbiters, a)
}

// TakeOver implements [aloud.Service].
func (l *lenders) TakeOver(h aloud.Handler) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handlers = append(l.handlers, h)
}

func (c *conversation) handOver(ctx context.Context, r *recording) (taken bool, err error) {
	_, handlers := c.list()
	for _, h := range handlers {
		u := &utterance{c: c, ctx: ctx, sound: cursor{recording: r}}
		taken, err = h(ctx, c.wake, u)
		if u.ended.Do(func() {}); taken || err != nil { // a late End must not hold a phase
			break
		}
	}
	return taken, err
}

// utterance implements [aloud.Utterance].
type utterance struct {
	c     *conversation
	ctx   context.Context
	sound cursor
	ended sync.Once
}

func (u *utterance) Next() ([]int16, error) {
	if !u.sound.at.over() {
		if piece := u.sound.next(u.ctx); len(piece) > 0 {
			return piece, nil
		}
	}
	if u.sound.at.state == vad.NoSpeech {
		return nil, aloud.ErrSilence
	} else if u.ctx.Err() != nil {
		return nil, context.Cause(u.ctx)
	}
	u.End()
	return nil, io.EOF
}

func (u *utterance) End() {
	u.ended.Do(func() {
		u.sound.abandon()
		u.c.show(agent.Thinking)
	})
}
