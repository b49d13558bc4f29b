package speechapi

import (
	"context"
	"iter"
	"slices"
	"time"

	"example.com/peep/internal/remote"
)

func (c *client) Transcribe(ctx context.Context, samples []int16) (string, error) {
	return c.Stream(ctx, slices.Values([][]int16{samples}))
}

func (c *client) Stream(ctx context.Context, pieces iter.Seq[[]int16]) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.timeout, func() { cancel(remote.Silence(c.timeout)) })
	defer silence.Stop()
	alive := func() { silence.Reset(c.timeout) }
	text, err := c.protocol.transcribe(ctx, func(send func([]int16) bool) {
		defer alive()
		silence.Stop() // the talker's time is not the server's
		for piece := range pieces {
			alive()
			if !send(piece) {
				return
			}
			silence.Stop()
		}
	}, alive)
	if err != nil {
		return "", c.server.Explain(ctx, err)
	}
	return words(text), nil
}
