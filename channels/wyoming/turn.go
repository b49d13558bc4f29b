package wyoming

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/wyoming"
	"example.com/peep/tape"
)

var errNoAnswer = errors.New("no transcript came from Home Assistant: check the speech-to-text of its voice assistant")

// A turn is one run of Home Assistant's pipeline. The link's reader tells it
// the news, and may do so to a nil one.
type turn struct {
	link      *link
	utterance aloud.Utterance
	settled   chan outcome

	mu          sync.Mutex
	heard, said string
}

// An outcome is the start of the reply, or why none will come. An announcement
// also counts, since Home Assistant cancels the run for it.
type outcome struct {
	reply *clip
	err   error
}

// converse is an [aloud.Handler].
func (p *plugin) converse(ctx context.Context, w aloud.Wake, u aloud.Utterance) (taken bool, _ error) {
	p.talking.Lock()
	defer p.talking.Unlock()
	l := p.seat.await(ctx)
	if l != nil && l.speaker.receiving() { // the rest of that sound would mix with the reply
		l.cancel()
		l = p.seat.await(ctx)
	}
	if ctx.Err() != nil {
		return true, context.Cause(ctx)
	} else if l == nil {
		return false, nil
	}
	t := &turn{link: l, utterance: u, settled: make(chan outcome, 1)}
	l.turn.Store(t)
	defer l.turn.Store(nil)
	if w.Word != "" {
		l.send(wyoming.Detection, wyoming.Model{Name: w.Word})
	}
	if l.send(wyoming.RunPipeline, wyoming.Pipeline{Start: "asr", End: "tts", WakeWord: w.Word}); l.alive.Err() != nil {
		return false, nil // nothing is lost: peep's own recogniser starts from the wake word
	}
	err := t.run(ctx)
	var fault error
	if ctx.Err() == nil && !errors.Is(err, aloud.ErrStopped) && !errors.Is(err, aloud.ErrSilence) {
		fault = err
		p.seat.report(l, fault)
	}
	if errors.Is(err, errNoAnswer) {
		l.cancel()
	}
	t.record(fault)
	return true, err
}

// cancel ends what Home Assistant is doing for this satellite. The protocol has
// no event for that, and a run that displaces another there never gets its audio.
func (l *link) cancel() {
	if l.seat.dismiss(l, l.waits.redial) {
		l.hangUp()
	}
	l.speaker.silence()
}

func (t *turn) run(ctx context.Context) error {
	l := t.link
	spoke, err := t.stream()
	if ctx.Err() != nil && spoke { // half an order must not be carried out
		l.cancel()
		return context.Cause(ctx)
	}
	if l.send(wyoming.AudioStop, nil); err != nil {
		return err
	}
	select {
	case o := <-t.settled:
		if o.reply == nil {
			return o.err
		}
		return t.follow(ctx, o.reply)
	case <-ctx.Done():
		l.cancel()
		return context.Cause(ctx)
	case <-time.After(l.waits.answer):
	}
	if heard, _ := t.texts(); heard == "" {
		return errNoAnswer
	}
	return nil // no event marks a run that ends with nothing to say; a late reply is played all the same
}

// stream sends the utterance until either side finds its end.
func (t *turn) stream() (spoke bool, _ error) {
	for ; ; spoke = true {
		piece, err := t.utterance.Next()
		if errors.Is(err, io.EOF) {
			return spoke, nil
		} else if err != nil {
			return spoke, err
		}
		t.link.write(func(w io.Writer) error {
			if !spoke {
				if err := wyoming.Write(w, wyoming.AudioStart, wyoming.Mono(audio.SpeechRate), nil); err != nil {
					return err
				}
			}
			return wyoming.WriteChunks(w, piece, audio.SpeechRate)
		})
	}
}

// follow waits for the reply to be played. If that is cut short, so is its making.
func (t *turn) follow(ctx context.Context, reply *clip) error {
	defer context.AfterFunc(ctx, func() { reply.stop(context.Cause(ctx)) })()
	err := <-reply.played
	if !reply.whole.Load() {
		t.link.cancel()
	}
	return err
}

func (t *turn) stopListening() {
	if t != nil {
		t.utterance.End()
	}
}

// settle keeps the first outcome.
func (t *turn) settle(o outcome) {
	if t == nil {
		return
	}
	select {
	case t.settled <- o:
	default:
	}
	t.stopListening()
}

func (t *turn) hear(text string) {
	if t == nil {
		return
	} else if text == "" {
		t.settle(outcome{err: aloud.ErrSilence})
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.heard = text
	t.stopListening()
	t.link.host.Publish(agent.Heard{Text: text})
}

func (t *turn) say(text string) {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.said = text
	}
}

func (t *turn) texts() (heard, said string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.heard, t.said
}

// record puts the exchange on the tape for the page to show, and aside, since peep's model had no part in it.
func (t *turn) record(fault error) {
	heard, said := t.texts()
	if heard == "" {
		return
	}
	host := t.link.host
	asked := tape.Entry{
		Session: room, Time: host.Now(), Turn: strings.ToLower(rand.Text()[:12]), Level: agent.Household.String(), Aside: true,
		Kind: tape.Message, Role: tape.User, Text: heard,
	}
	answer := asked
	if answer.Role, answer.Text = tape.Assistant, said; fault != nil {
		answer.Kind, answer.Role, answer.Name, answer.Text = tape.Event, "", "error", fault.Error()
	}
	if err := host.Tape().Commit(tape.Batch{Entries: []tape.Entry{asked, answer}}); err != nil {
		host.Log.Warn("a turn of Home Assistant's is not on the tape", "err", err)
	}
}
