package speechtest

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"

	"example.com/peep/audio"
	"example.com/peep/internal/wyoming"
)

// The handlers ignore errors of writing: a client is free to hang up.

func (s *Server) serveWyoming(l net.Listener, handle func(*Server, context.Context, net.Conn)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			running.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(ctx, func() { conn.Close() })()
				handle(s, ctx, conn)
			})
		}
	})
	s.t.Cleanup(func() {
		cancel()
		l.Close()
		running.Wait()
	})
}

func (s *Server) wyomingTranscribe(ctx context.Context, conn net.Conn) {
	var model wyoming.Model
	var pcm []byte
	for events, stopped := wyoming.NewReader(conn), false; !stopped; {
		e, err := events.Read()
		if err != nil {
			return
		}
		switch e.Type {
		case wyoming.Transcribe:
			s.decode(e, &model)
		case wyoming.AudioStart, wyoming.AudioChunk:
			var format wyoming.Audio
			if s.decode(e, &format); format != (wyoming.Audio{Rate: audio.SpeechRate, Width: 2, Channels: 1}) {
				s.t.Errorf("the recogniser got %+v, want 16 kHz mono s16", format)
			}
			if e.Type == wyoming.AudioChunk && pcm == nil {
				fmt.Fprintln(&s.Log, "sound")
			}
			pcm = append(pcm, e.Payload...)
		case wyoming.AudioStop:
			stopped = true
		}
	}
	switch reply, ok := s.answer(ctx, Request{Samples: samples(pcm), Name: model.Name, Language: model.Language}); {
	case !ok || reply.Cut:
	case reply.Error != "":
		_ = wyoming.Write(conn, wyoming.Error, wyoming.Failure{Text: reply.Error}, nil)
	default:
		_ = wyoming.Write(conn, wyoming.Transcript, wyoming.Text{Text: reply.Text}, nil)
	}
}

func (s *Server) wyomingSpeak(ctx context.Context, conn net.Conn) {
	e, err := wyoming.NewReader(conn).Read()
	if err != nil {
		return
	}
	if e.Type != wyoming.Synthesize {
		s.t.Errorf("the synthesiser got a %s event", e.Type)
		return
	}
	var text wyoming.Text
	s.decode(e, &text)
	reply, ok := s.answer(ctx, Request{Text: text.Text, Voice: text.Voice.Name})
	var group bytes.Buffer
	sound, rate := reply.sound()
	_ = wyoming.Write(&group, wyoming.AudioStart, wyoming.Mono(rate), nil)
	_ = wyoming.WriteChunks(&group, sound, rate)
	_ = wyoming.Write(&group, wyoming.AudioStop, nil, nil)
	switch {
	case !ok:
	case reply.Error != "":
		_ = wyoming.Write(conn, wyoming.Error, wyoming.Failure{Text: reply.Error}, nil)
	case reply.Cut || reply.Stall:
		_, _ = conn.Write(group.Next(group.Len() / 2))
		if reply.Stall {
			_, _ = io.Copy(io.Discard, conn)
			fmt.Fprintln(&s.Log, "hung up")
		}
	default:
		_, _ = group.WriteTo(conn)
	}
}

func (s *Server) decode(e wyoming.Event, v any) {
	if err := e.Decode(v); err != nil {
		s.t.Error(err)
	}
}

func samples(pcm []byte) []int16 {
	out := make([]int16, len(pcm)/2)
	_, _ = binary.Decode(pcm, binary.LittleEndian, out) // the sizes match
	return out
}
