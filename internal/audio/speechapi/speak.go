package speechapi

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/remote"
)

func (c *client) Speak(ctx context.Context, text string) (audio.Source, error) {
	// Not remote.Watch, whose clock cannot be paused while the listener is busy.
	ctx, cancel := context.WithCancelCause(ctx)
	silence := time.AfterFunc(c.timeout, func() { cancel(remote.Silence(c.timeout)) })
	defer silence.Stop()
	source, err := c.protocol.speak(ctx, text)
	if err != nil {
		defer cancel(nil)
		return nil, c.server.Explain(ctx, err)
	}
	return &stream{Source: source, client: c, ctx: ctx, cancel: cancel, silence: silence}, nil
}

// stream is speech on its way from a server.
type stream struct {
	audio.Source
	client  *client
	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence *time.Timer // runs only during a Read
}

func (s *stream) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil { // or buffered sound would outlive a cancel
		return 0, s.client.server.Explain(s.ctx, err)
	}
	s.silence.Reset(s.client.timeout)
	defer s.silence.Stop()
	n, err := s.Source.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = s.client.server.Explain(s.ctx, err)
	}
	return n, err
}

func (s *stream) Close() error {
	s.cancel(os.ErrClosed)
	return s.Source.Close()
}
