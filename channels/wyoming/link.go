package wyoming

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/wyoming"
)

const (
	maxText  = 16 << 10 // bytes of a transcript or a reply that are shown and kept
	maxError = 200
)

// A link is one connection.
type link struct {
	*plugin
	conn    *net.TCPConn
	from    netip.Addr
	alive   context.Context
	close   context.CancelCauseFunc
	writing sync.Mutex
	hungUp  atomic.Bool
	turn    atomic.Pointer[turn]
	speaker *speaker

	// These are the reader's.
	running, paused, pings bool
}

func (p *plugin) newLink(ctx context.Context, conn *net.TCPConn, from netip.Addr) *link {
	l := &link{plugin: p, conn: conn, from: from}
	l.alive, l.close = context.WithCancelCause(ctx)
	l.speaker = newSpeaker(ctx, l)
	context.AfterFunc(l.alive, func() { conn.Close() })
	return l
}

// send closes the link if it fails, which ends whatever else waits on it.
func (l *link) send(kind string, data any) {
	l.write(func(w io.Writer) error { return wyoming.Write(w, kind, data, nil) })
}

func (l *link) write(to func(io.Writer) error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.alive.Err() != nil || l.hungUp.Load() {
		return
	}
	_ = l.conn.SetWriteDeadline(time.Now().Add(l.waits.ping)) // fails only if the write will
	if err := to(l.conn); err != nil {
		l.close(err)
	}
}

// hangUp reads on for a while, unheeding. A full close would meet the peer's next
// ping with a reset, after which Home Assistant waits 10 s longer to dial.
func (l *link) hangUp() {
	l.write(func(io.Writer) error {
		l.hungUp.Store(true)
		time.AfterFunc(l.waits.ping, func() { l.close(nil) })
		return l.conn.CloseWrite()
	})
}

func (l *link) read() error {
	for events := wyoming.NewReader(l.conn); ; {
		_ = l.conn.SetReadDeadline(l.deadline())
		e, err := events.Read()
		if err == nil && !l.hungUp.Load() {
			err = l.handle(e)
		}
		if err != nil {
			return err
		}
	}
}

func (l *link) deadline() time.Time {
	switch {
	case !l.running:
		return time.Now().Add(l.waits.answer)
	case l.pings && !l.paused:
		return time.Now().Add(l.waits.ping)
	}
	return time.Time{}
}

// handle passes over events that it does not know, as the protocol asks.
func (l *link) handle(e wyoming.Event) error {
	switch e.Type {
	case wyoming.Describe:
		l.send(wyoming.Info, l.describe())
	case wyoming.Ping:
		l.pings = true
		return with(e, func(echo wyoming.Echo) { l.send(wyoming.Pong, echo) })
	case wyoming.RunSatellite:
		l.running, l.paused = true, false
		l.seat.take(l)
	case wyoming.PauseSatellite:
		l.paused = true
		l.seat.pause(l)
		l.turn.Load().settle(outcome{err: aloud.ErrStopped})
	case wyoming.VoiceStopped:
		l.turn.Load().stopListening()
	case wyoming.Transcript:
		return with(e, func(t wyoming.Text) { l.turn.Load().hear(plain(t.Text, maxText)) })
	case wyoming.Synthesize:
		return with(e, func(t wyoming.Text) { l.caption(plain(t.Text, maxText)) })
	case wyoming.Error:
		return with(e, func(f wyoming.Failure) { l.fail(explain(f)) })
	case wyoming.AudioStart, wyoming.AudioChunk:
		return l.speaker.receive(e)
	case wyoming.AudioStop:
		l.speaker.end(io.EOF)
	case wyoming.TimerStarted, wyoming.TimerUpdated, wyoming.TimerCancelled, wyoming.TimerFinished:
		return with(e, func(t wyoming.Timer) { l.timers.follow(e.Type, t) })
	}
	return nil
}

func with[T any](e wyoming.Event, do func(T)) error {
	var data T
	err := e.Decode(&data)
	if err == nil {
		do(data)
	}
	return err
}

func plain(text string, limit int) string { return brief.Clip(brief.Line(text), limit) }

// caption takes the text of a reply. That of a streamed one comes after its sound has begun.
func (l *link) caption(text string) {
	if l.turn.Load().say(text); !l.speaker.caption(text) && text != "" {
		l.host.Publish(agent.Saying{Text: text})
	}
}

func (l *link) fail(err error) {
	l.turn.Load().settle(outcome{err: err})
	l.speaker.end(err)
}

// finish tells all who depend on a closed link. It is the reader's last act.
func (l *link) finish() {
	why := context.Cause(l.alive)
	switch {
	case errors.Is(why, io.EOF):
		why = errors.New("it hung up")
	case errors.Is(why, os.ErrDeadlineExceeded):
		why = errors.New("it fell silent")
	}
	why = fmt.Errorf("lost Home Assistant at %s (%w)", l.from, why)
	if l.speaker.serving.Err() == nil { // or it is peep that stops
		l.seat.leave(l, why)
	}
	l.fail(why)
	close(l.speaker.queue)
}

// explain picks the cue for a pipeline's error. The peer's words go in brackets, which keep them off MQTT.
func explain(f wyoming.Failure) error {
	switch f.Code {
	case "duplicate_wake_up_detected": // another room answers
		return aloud.ErrStopped
	case "stt-no-text-recognized":
		return aloud.ErrSilence
	}
	return fmt.Errorf("the pipeline failed (%s): see the voice assistant's debug page in Home Assistant", plain(f.Error(), maxError))
}
