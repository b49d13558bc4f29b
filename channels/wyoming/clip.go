package wyoming

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/aloud"
)

// A clip holds up to 1 MiB, which is 24 s of Home Assistant's sound.
const (
	pieceSize = 2048
	maxPieces = 512
)

var errStalled = errors.New("the sound from Home Assistant broke off: check the text-to-speech of its voice assistant")

// A clip is a reply or an announcement: an [audio.Source] that plays while it arrives.
type clip struct {
	ctx      context.Context
	stop     context.CancelCauseFunc
	batch    *batch
	format   audio.Format
	text     string
	patience time.Duration

	pieces chan []byte
	ending error       // set before pieces is closed
	whole  atomic.Bool // no more of it will come
	unread []byte
	closed chan struct{}
	played chan error
}

func newClip(of *batch, format audio.Format, patience time.Duration) *clip {
	c := &clip{batch: of, format: format, patience: patience, pieces: make(chan []byte, maxPieces), played: make(chan error, 1)}
	c.closed = make(chan struct{})
	c.ctx, c.stop = context.WithCancelCause(of.ctx)
	return c
}

func (c *clip) end(how error) {
	c.ending = how
	c.whole.Store(true)
	close(c.pieces)
}

// play waits for the first sound, since Home Assistant starts an announcement before it is synthesised.
func (c *clip) play(voice aloud.Service) error {
	if _, err := c.Read(nil); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	return voice.Speak(c.ctx, c, c.text)
}

func (c *clip) Format() audio.Format { return c.format }

// Close leaves ctx alone, or a clip that was played would seem to have been stopped.
func (c *clip) Close() error {
	close(c.closed)
	return nil
}

func (c *clip) Read(p []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	if len(c.unread) == 0 {
		select {
		case c.unread = <-c.pieces:
		case <-c.ctx.Done():
			return 0, context.Cause(c.ctx)
		case <-c.closed:
			return 0, io.ErrClosedPipe
		case <-time.After(c.patience):
			return 0, errStalled
		}
	}
	if c.unread == nil {
		return 0, c.ending
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}
