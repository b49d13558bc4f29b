package speech

import (
	"context"
	"fmt"
	"io"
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
}

func (w wyomingClient) transcribe(ctx context.Context, samples []int16, alive func()) (string, error) {
	c, err := w.dial(ctx, maxTranscript)
	if err != nil {
		return "", err
	}
	defer c.Close()
	// A write fails only on a broken connection. The read reports that too, or
	// better, the error that the server sent before it hung up.
	_ = wyoming.Write(c.conn, wyoming.Transcribe, wyoming.Model{Name: w.Name, Language: w.Language}, nil)
	_ = wyoming.WriteAudio(c.conn, samples, audio.SpeechRate)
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

func (w wyomingClient) speak(ctx context.Context, text string) (audio.Source, error) {
	c, err := w.dial(ctx, maxSpeech)
	if err != nil {
		return nil, err
	}
	s := &wyomingSpeech{call: c}
	err = wyoming.Write(c.conn, wyoming.Synthesize, wyoming.Text{Text: text, Voice: wyoming.Voice{Name: w.Voice}}, nil)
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
	events := wyoming.NewReader(&capped{ReadCloser: conn, limit: limit})
	return &call{conn, events, context.AfterFunc(ctx, func() { conn.Close() })}, nil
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
