package speechapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"slices"

	"example.com/peep/audio"
	"example.com/peep/internal/wyoming"
)

// wyomingClient dials once for each request, since hanging up is the protocol's
// only way to cancel.
type wyomingClient struct {
	Server
	address string
	spare   chan *call // on offer while one is open ahead of need
}

func (w wyomingClient) transcribe(ctx context.Context, pieces iter.Seq[[]int16], alive func()) (string, error) {
	c, err := w.dial(ctx, maxTranscript)
	if err != nil {
		return "", err
	}
	defer c.Close()
	// A write fails only on a broken connection. The read reports that too, or
	// better, the error that the server sent before it hung up.
	var begun bool
	for piece := range pieces {
		if !begun { // so that noise, which gives no piece, makes no request
			_ = wyoming.Write(c.conn, wyoming.Transcribe, wyoming.Model{Name: w.Name, Language: w.Language}, nil)
			_ = wyoming.Write(c.conn, wyoming.AudioStart, wyoming.Mono(audio.SpeechRate), nil)
		}
		begun = true
		_ = wyoming.WriteChunks(c.conn, piece, audio.SpeechRate)
	}
	if err := ctx.Err(); err != nil || !begun {
		return "", err
	}
	_ = wyoming.Write(c.conn, wyoming.AudioStop, nil, nil)
	for {
		alive()
		e, err := c.await(wyoming.Transcript, wyoming.TranscriptChunk)
		if err != nil {
			return "", err
		}
		if e.Type == wyoming.Transcript { // the whole of it, whether or not chunks came first
			var heard wyoming.Text
			err := e.Decode(&heard)
			return heard.Text, err
		}
	}
}

func (c *client) Dial(ctx context.Context) {
	if w, ok := c.protocol.(wyomingClient); ok {
		go w.offer(ctx)
	}
}

func (w wyomingClient) offer(ctx context.Context) {
	c, err := w.dial(ctx, maxSpeech)
	if err != nil || !c.detach() {
		return // speak will meet the same fault
	}
	select {
	case w.spare <- c:
	case <-ctx.Done():
		c.Close()
	}
}

func (w wyomingClient) speak(ctx context.Context, text string) (audio.Source, error) {
	select {
	case c := <-w.spare:
		c.endWith(ctx)
		speech, err := w.ask(c, text)
		if _, answered := errors.AsType[wyoming.Failure](err); err == nil || answered {
			return speech, err
		} // else the server may have hung up while it waited
	default:
	}
	c, err := w.dial(ctx, maxSpeech)
	if err != nil {
		return nil, err
	}
	return w.ask(c, text)
}

func (w wyomingClient) ask(c *call, text string) (audio.Source, error) {
	s := &wyomingSpeech{call: c}
	err := wyoming.Write(c.conn, wyoming.Synthesize, wyoming.Text{Text: text, Voice: wyoming.Voice{Name: w.Voice}}, nil)
	if err == nil {
		err = s.next()
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	if s.stopped { // audio-stop alone: there was nothing to say
		s.format = audio.Format{Rate: audio.SpeechRate, Channels: 1, Encoding: audio.S16}
	}
	return s, nil
}

// call is the connection of one request.
type call struct {
	conn   net.Conn
	events *wyoming.Reader
	detach func() bool
}

// dial opens a call that ends with ctx, and on which at most limit bytes may come.
func (w wyomingClient) dial(ctx context.Context, limit int) (*call, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", w.address)
	if err != nil {
		return nil, err
	}
	c := &call{conn: conn, events: wyoming.NewReader(&capped{ReadCloser: conn, limit: limit})}
	c.endWith(ctx)
	return c, nil
}

func (c *call) endWith(ctx context.Context) {
	c.detach = context.AfterFunc(ctx, func() { c.conn.Close() })
}

// await skips to the next event of one of the types, or to the server's error.
func (c *call) await(types ...string) (wyoming.Event, error) {
	for {
		e, err := c.events.Read()
		switch {
		case err != nil:
			return e, wyoming.Unexpected(err)
		case slices.Contains(types, e.Type):
			return e, nil
		case e.Type == wyoming.Error:
			var failure wyoming.Failure
			if err := e.Decode(&failure); err != nil {
				return e, err
			}
			return e, failure
		}
	}
}

func (c *call) Close() error {
	c.detach()
	c.conn.Close() // fails only if ctx got there first
	return nil
}

// wyomingSpeech is the audio group that answers a synthesize event.
type wyomingSpeech struct {
	*call
	format  audio.Format
	chunk   []byte // received and not yet read
	stopped bool
}

func (s *wyomingSpeech) Format() audio.Format { return s.format }

func (s *wyomingSpeech) Read(p []byte) (int, error) {
	for len(s.chunk) == 0 {
		if s.stopped {
			return 0, io.EOF
		}
		if err := s.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.chunk)
	s.chunk = s.chunk[n:]
	return n, nil
}

// next takes in one event of the group. The first fixes the format.
func (s *wyomingSpeech) next() error {
	e, err := s.await(wyoming.AudioStart, wyoming.AudioChunk, wyoming.AudioStop)
	if err != nil {
		return err
	}
	if e.Type == wyoming.AudioStop {
		s.stopped = true
		return nil
	}
	var stated wyoming.Audio
	if err := e.Decode(&stated); err != nil {
		return err
	}
	format, err := stated.Format()
	switch {
	case err != nil:
		return err
	case s.format == audio.Format{}:
		s.format = format
	case s.format != format:
		return fmt.Errorf("its audio changed from %v to %v", s.format, format)
	}
	s.chunk = e.Payload
	return nil
}
