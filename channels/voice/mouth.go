package voice

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/remote"
)

const (
	speakerWait = 2 * time.Second // for a speaker that is just opening
	echoTime    = time.Second     // after a sentence, in which a model may still fire on it
)

// mouth speaks one text at a time.
type mouth struct {
	host        *agent.Host
	mixer       *audio.Mixer
	synthesiser speechapi.Synthesiser
	phrases     phrases
	absent      atomic.Bool               // there is no speaker, so sentences are only shown
	floor       chan struct{}             // full while someone speaks
	edges       atomic.Int32              // starts and ends of sentences
	latest      atomic.Pointer[recording] // that nothing is said over

	mu      sync.Mutex
	silence context.CancelCauseFunc // whoever has the floor
	inAir   []string                // sentences that the microphone may be hearing
}

func (m *mouth) speaking() bool { return len(m.floor) > 0 }

// recite speaks sentences that are all at hand.
func (m *mouth) recite(ctx context.Context, all ...sentence) (delivery, error) {
	sentences := make(chan sentence, len(all))
	for _, s := range all {
		sentences <- s
	}
	close(sentences)
	return m.speak(ctx, sentences, func() {})
}

// speak plays sentences until the channel closes, fetching each while the one
// before it plays. It calls begun once it has the floor. After a failure the
// rest are only shown.
func (m *mouth) speak(ctx context.Context, sentences <-chan sentence, begun func()) (said delivery, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	sounding, mute := context.WithCancel(ctx)
	defer mute()
	fetched := make(chan sentence)
	go m.fetch(sounding, sentences, fetched)

	s, more := <-fetched
	if more {
		defer m.takeFloor(ctx, stop)()
		begun()
	}
	for ; more; s, more = <-fetched {
		if ctx.Err() == nil {
			s.publish(m.host)
		}
		if s.sound != nil {
			played, err := m.play(sounding, s)
			if s.err = cmp.Or(s.err, err); s.text != "" {
				said.add(s.text, played, err == nil)
			}
		}
		if err == nil && s.err != nil {
			err = s.err
			mute()
		}
	}
	if ctx.Err() != nil {
		return said, context.Cause(ctx)
	}
	return said, err
}

func (m *mouth) fetch(ctx context.Context, sentences <-chan sentence, fetched chan<- sentence) {
	defer close(fetched)
	for s := range sentences {
		if s.text != "" && s.sound == nil && !m.absent.Load() && ctx.Err() == nil {
			s.sound, s.err = m.synthesise(ctx, s)
		}
		fetched <- s
	}
}

// synthesise gives the sentence's stand-in, beside the error, if the server fails or dawdles.
func (m *mouth) synthesise(ctx context.Context, s sentence) (sound audio.Source, err error) {
	request, standIn := ctx, m.phrases.has(s.instead)
	if standIn {
		var giveUp context.CancelCauseFunc
		request, giveUp = context.WithCancelCause(ctx) // it ends with ctx, as the sound must outlast this call
		defer time.AfterFunc(phraseWait, func() { giveUp(remote.Silence(phraseWait)) }).Stop()
	}
	err = contain.Call(partTTS, func() (err error) {
		sound, err = m.synthesiser.Speak(request, s.text)
		return err
	})
	if report(ctx, m.host, partTTS, err); err == nil {
		m.phrases.want()
	} else if standIn {
		sound = m.phrases.open(s.instead)
	}
	return sound, err
}

// takeFloor waits for whatever peep is saying, and for whoever is speaking to it.
func (m *mouth) takeFloor(ctx context.Context, silence context.CancelCauseFunc) (release func()) {
	for {
		select {
		case m.floor <- struct{}{}:
		case <-ctx.Done():
			return func() {}
		}
		talker := m.claim(silence)
		if talker == nil {
			break
		}
		<-m.floor
		talker.await(ctx, moment.over)
	}
	leave, unduck := m.host.Enter(agent.Speaking), m.mixer.Duck()
	return func() {
		unduck()
		leave()
		<-m.floor
	}
}

// claim lets the next hush call silence, unless a recording is under way.
func (m *mouth) claim(silence context.CancelCauseFunc) (underWay *recording) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.latest.Load(); r != nil && !r.over() {
		return r
	}
	m.silence = silence
	return nil
}

// hush cuts off whatever is being said.
func (m *mouth) hush(why error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.silence != nil {
		m.silence(why)
	}
}

func (m *mouth) awaitSpeaker(ctx context.Context) {
	select {
	case <-m.mixer.Ready():
	case <-time.After(speakerWait): // the mixer will say what is wrong
	case <-ctx.Done():
	}
}

func (m *mouth) play(ctx context.Context, s sentence) (audio.Played, error) {
	defer closeWith(ctx, s.sound)()
	if m.awaitSpeaker(ctx); ctx.Err() != nil {
		return audio.Played{}, context.Cause(ctx)
	}
	defer m.utter(s.text)()
	played, err := m.mixer.Foreground(ctx, s.sound)
	if _, cut := errors.AsType[*remote.Error](err); cut {
		report(ctx, m.host, partTTS, err)
	}
	return played, err
}

// utter counts a sentence as in the air until a moment after done is called.
func (m *mouth) utter(text string) (done func()) {
	m.edges.Add(1)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inAir = append(m.inAir, strings.ToLower(text))
	return func() {
		m.edges.Add(1)
		time.AfterFunc(echoTime, func() {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.inAir = m.inAir[1:] // they end in the order that they began
		})
	}
}

// justSaid reports whether a name, in lower case, is in what peep is saying.
// That keeps a reply such as "I am not Alexa" from waking its own speaker.
func (m *mouth) justSaid(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.inAir, func(sentence string) bool { return strings.Contains(sentence, name) })
}

// placed takes a name out of the air, since its sound has been found. A person
// who says it over the rest of that sentence is then heard.
func (m *mouth) placed(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.inAir, func(sentence string) bool { return strings.Contains(sentence, name) }); i >= 0 {
		m.inAir[i] = strings.Replace(m.inAir[i], name, "", 1)
	}
}
