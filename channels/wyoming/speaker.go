package wyoming

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"example.com/peep/internal/aloud"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/wyoming"
)

const maxWaiting = 3 // clips, behind the one that plays

// speaker plays a link's sounds in order. But for run, receiving and silence, its methods are the reader's.
type speaker struct {
	link    *link
	serving context.Context
	queue   chan *clip
	open    atomic.Pointer[clip] // the one that is arriving
	batch   atomic.Pointer[batch]
	beat    <-chan time.Time

	text   string // of the next clip
	textAt time.Time
}

// A batch is the clips since the last silence.
type batch struct {
	ctx  context.Context
	stop context.CancelCauseFunc
}

func newSpeaker(serving context.Context, l *link) *speaker {
	s := &speaker{link: l, serving: serving, queue: make(chan *clip, maxWaiting), beat: time.Tick(l.waits.beat)}
	s.silence()
	return s
}

// silence stops the clip that plays and those that wait.
func (s *speaker) silence() {
	next := new(batch)
	next.ctx, next.stop = context.WithCancelCause(s.serving)
	if last := s.batch.Swap(next); last != nil {
		last.stop(aloud.ErrStopped)
	}
}

func (s *speaker) receiving() bool { return s.open.Load() != nil }

func (s *speaker) run() {
	defer func() { s.batch.Load().stop(nil) }()
	for c := range s.queue {
		err := contain.Call(name, func() error { return c.play(s.link.voice) })
		if errors.Is(err, aloud.ErrStopped) && c.batch.ctx.Err() == nil {
			s.silence()
		} else if err != nil && c.batch.ctx.Err() == nil {
			s.link.host.Log.Warn("a sound from Home Assistant was not played to its end", "err", err)
		}
		c.stop(err)
		s.link.send(wyoming.Played, nil) // whatever became of it, or Home Assistant would wait
		c.played <- err
	}
}

// caption keeps a text for the next clip, unless it is too late for that.
func (s *speaker) caption(text string) (kept bool) {
	if s.receiving() {
		return false
	}
	s.text, s.textAt = text, time.Now()
	return true
}

// receive takes the start of a sound, or a chunk, which may start one too.
func (s *speaker) receive(e wyoming.Event) error {
	var stated wyoming.Audio
	if err := e.Decode(&stated); err != nil {
		return err
	}
	format, err := stated.Format()
	if err != nil {
		return err
	}
	c := s.open.Load()
	if c == nil || e.Type == wyoming.AudioStart {
		s.end(errors.New("another sound began"))
		if c = newClip(s.batch.Load(), format, s.link.waits.answer); time.Since(s.textAt) < c.patience {
			c.text, s.text = s.text, ""
		}
		s.open.Store(c)
		s.link.turn.Load().settle(outcome{reply: c})
		if !push(s.link.alive, s, s.queue, c) {
			c.stop(nil)
			c.played <- context.Cause(s.link.alive)
		}
	} else if format != c.format {
		return fmt.Errorf("a sound changed from %v to %v", c.format, format)
	}
	for piece := range slices.Chunk(e.Payload, pieceSize) {
		if !push(c.ctx, s, c.pieces, slices.Clone(piece)) {
			break
		}
	}
	return nil
}

// end says how the sound that is arriving ends: well, with io.EOF.
func (s *speaker) end(how error) {
	if c := s.open.Swap(nil); c != nil {
		c.end(how)
	}
}

// push waits for room, which holds the peer back. Its pings are then stuck behind
// its sound, so peep shows that it lives with the one event that starts nothing.
func push[T any](ctx context.Context, s *speaker, to chan<- T, v T) (taken bool) {
	for ctx.Err() == nil {
		select {
		case to <- v:
			return true
		default:
		}
		select {
		case to <- v:
			return true
		case <-s.beat:
			s.link.send(wyoming.Info, s.link.describe())
		case <-ctx.Done():
		case <-s.link.alive.Done():
			return false
		}
	}
	return false
}
