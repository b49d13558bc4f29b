package voice

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"example.com/peep/agent"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/audio/vad"
	"example.com/peep/internal/phrase"
	"example.com/peep/internal/tool"
)

// maxGuesses bounds what one halting utterance costs in requests.
const maxGuesses = 4

var (
	errResumed   = errors.New("the talker went on")
	errAbandoned = errors.New("the microphone was closed")
)

// A guess is one try at an utterance. An eager one takes the first pause for its
// end, and gets as far as it can without effect while the pause shows whether it was.
type guess struct {
	*conversation
	ctx    context.Context
	drop   context.CancelCauseFunc
	sound  cursor
	eager  bool
	sure   chan struct{} // closed once the utterance has ended where it was cut
	busy   sync.WaitGroup
	stages stages
}

func newGuess(ctx context.Context, c *conversation, r *recording, eager bool) *guess {
	g := &guess{conversation: c, sound: cursor{recording: r}, eager: eager, sure: make(chan struct{})}
	g.ctx, g.drop = context.WithCancelCause(ctx)
	return g
}

func (g *guess) run() (asks bool, err error) {
	defer g.busy.Wait()
	defer g.drop(nil)
	text, err := g.recognise()
	g.stages.recognised = time.Now()
	if unfinished(text) {
		g.sound.ask((*vad.Detector).Linger)
	}
	if (text == "" || g.actsAtOnce(text)) && !g.confirmed() {
		return false, context.Cause(g.ctx)
	}
	if report(g.ctx, g.host, partSTT, err); err != nil {
		return false, failure{err, cannotHear}
	} else if text == "" {
		return false, errNoWords
	}
	if g.isStop(text) {
		g.music.stop(aloud.ErrStopped)
		g.rings.stop(aloud.ErrStopped)
	}
	return g.answer(text)
}

// recognise passes the sound on as it is spoken, up to the cut.
func (g *guess) recognise() (text string, err error) {
	if s, ok := g.recogniser.(speechapi.Streamer); ok {
		text, err = s.Stream(g.ctx, g.pieces())
	} else if whole := slices.Concat(slices.Collect(g.pieces())...); len(whole) > 0 {
		text, err = g.recogniser.Transcribe(g.ctx, whole)
	}
	if g.stages.cut.IsZero() { // the server failed first, which is worth saying only to someone who spoke
		g.sound.at = g.sound.await(g.ctx, moment.over)
		g.cut()
	}
	return text, err
}

func (g *guess) pieces() iter.Seq[[]int16] {
	return func(yield func([]int16) bool) {
		for at := &g.sound.at; !at.over() && (!g.eager || !at.paused); {
			if piece := g.sound.next(g.ctx); len(piece) > 0 && !yield(piece) {
				return
			}
		}
		g.cut()
	}
}

// cut takes the sound so far for the whole utterance, and sees whether it is.
func (g *guess) cut() {
	cut := g.sound.at
	g.stages.spoke, g.stages.cut = cut.spokeAt, time.Now()
	if cut.over() {
		g.judge(cut, cut)
		return
	}
	g.busy.Go(func() { g.judge(cut, g.sound.await(g.ctx, func(m moment) bool { return m.spoke != cut.spoke })) })
}

func (g *guess) judge(cut, later moment) {
	switch {
	case later.abandoned:
		g.drop(errAbandoned)
	case later.state == vad.NoSpeech:
		g.drop(aloud.ErrSilence)
	case later.spoke != cut.spoke:
		g.drop(errResumed)
	default:
		g.stages.ended = time.Now()
		g.show(agent.Thinking)
		close(g.sure)
		g.busy.Go(func() { g.mouth.reassure(g.ctx, g.config.Cue) })
	}
}

// confirmed waits to learn whether the guess was right.
func (g *guess) confirmed() bool {
	select {
	case <-g.sure:
	case <-g.ctx.Done():
	}
	return g.ctx.Err() == nil
}

// actsAtOnce reports whether a plugin would act on the text with no tool, and so
// ahead of the kernel's gate. Such a text needs no model, and loses nothing by waiting.
func (p *plugin) actsAtOnce(text string) bool {
	_, answers := phrase.Verdict(text)
	return answers || p.isStop(text) || strings.HasPrefix(text, "/")
}

func (p *plugin) isStop(text string) bool {
	more, known := agent.Lookup[tool.Stop](p.host)
	return phrase.IsStop(text) || known && more(text)
}

// unfinished reports whether a transcript breaks off where no sentence ends.
// Recognisers put a full stop after anything, so that says nothing.
func unfinished(text string) bool {
	const dangling = " a an the my your and or but because if to of with from um uh er "
	words := strings.Fields(strings.ToLower(strings.TrimRightFunc(text, unicode.IsPunct)))
	return len(words) > 0 && strings.Contains(dangling, " "+words[len(words)-1]+" ") && !strings.HasSuffix(text, "?") ||
		slices.ContainsFunc([]string{"...", "…", ",", "-", "，", "、"}, func(mark string) bool { return strings.HasSuffix(text, mark) })
}
