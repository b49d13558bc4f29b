package link

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/pause"
)

const (
	maxSpeech = 16              // announcements that wait for the speaker
	maxPieces = 2048            // of a reply's text that wait for the synthesiser
	headStart = 5 * time.Second // of sound that a phone may have yet to play
)

var errNoVoice = errors.New("this peep has no voice: see `peep status`")

func (l *Link) say(payload []byte) {
	if req, err := parseRequest(payload); err != nil {
		l.warn("not announced", err)
	} else {
		l.announce(req.text)
	}
}

// announce says a text in the room.
func (l *Link) announce(text string) {
	l.queue(l.speech, "not announced", func(ctx context.Context) error {
		if voice, ok := agent.Lookup[channels.Voice](l.host); ok {
			return voice.Announce(ctx, text)
		}
		return errNoVoice
	})
}

func (l *Link) transcribe(ctx context.Context, req *request) error {
	speech, ok := agent.Lookup[channels.Speech](l.host)
	if !ok {
		return errNoVoice
	}
	return contain.Call("voice", func() error {
		heard, err := speech.Transcribe(ctx, req.media)
		if err != nil {
			return err
		} else if heard == "" {
			return errors.New("no words were heard: speak closer to the microphone")
		}
		l.note(req.peer, progress{ReplyTo: req.id, Heard: heard})
		req.text = strings.TrimSpace(req.text + "\n" + heard)
		return nil
	})
}

// recital is a reply on its way to a peer as sound. A nil one does nothing.
type recital struct {
	pieces chan string
	full   bool // the rest is left out, since a gap would be worse
	stop   func()
}

func (r *recital) follow(e agent.Event) {
	if r == nil {
		return
	}
	piece := "\n" // "Let me look." should not wait for the tool
	if text, ok := e.(agent.Text); ok {
		piece = text.Delta
	}
	r.full = r.full || len(r.pieces) == maxPieces
	if !r.full {
		r.pieces <- piece
	}
}

func (r *recital) finish() {
	if r != nil {
		close(r.pieces)
	}
}

// silence ends the sound that a peer is being sent.
func (l *Link) silence(peer string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := l.recitals[peer]; r != nil {
		r.stop()
	}
}

func (l *Link) recite(ctx context.Context, key requestKey, work *sync.WaitGroup) *recital {
	ctx, stop := context.WithCancel(ctx)
	r := &recital{pieces: make(chan string, maxPieces), stop: stop}
	l.silence(key.peer)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recitals[key.peer] = r
	work.Go(func() {
		defer stop()
		if err := contain.Call("voice", func() error { return l.sendSound(ctx, key, r.pieces) }); err != nil && ctx.Err() == nil {
			l.note(key.peer, progress{ReplyTo: key.id, Unspoken: err.Error()})
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.recitals[key.peer] == r {
			delete(l.recitals, key.peer)
		}
	})
	return r
}

// sendSound keeps pace with the listener, so that little waits in any buffer or is made in vain.
func (l *Link) sendSound(ctx context.Context, key requestKey, pieces <-chan string) error {
	speech, ok := agent.Lookup[channels.Speech](l.host)
	if !ok {
		return errNoVoice
	}
	text := func(yield func(string) bool) {
		for piece := range pieces {
			if !yield(piece) {
				return
			}
		}
	}
	var heardBy time.Time
	leave := func() {}
	defer func() { leave() }()
	err := speech.Synthesise(ctx, text, func(wav []byte, length time.Duration) error {
		if heardBy.IsZero() {
			leave = l.host.Enter(agent.Speaking)
		} else if !pause.For(ctx, time.Until(heardBy)-headStart) {
			return ctx.Err()
		}
		l.outbox.offer("media/"+key.peer, message{topic: "media/" + key.peer + "/out", payload: clip(key.id, wav)})
		heardBy = time.Now().Add(max(0, time.Until(heardBy)) + length)
		return nil
	})
	if err == nil {
		pause.For(ctx, time.Until(heardBy))
	}
	return err
}
