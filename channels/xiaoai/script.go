package xiaoai

import (
	"context"
	"strings"
	"sync"
	"unicode/utf8"

	"example.com/peep/agent"
	"example.com/peep/audio/speech"
)

const maxPiece = 200 // characters in one request, unless a sentence alone has more

// script holds the sentences that are yet to be spoken, so that a turn need not wait for its speech.
type script struct {
	changed chan struct{}

	mu        sync.Mutex
	splitter  speech.Splitter
	sentences []string
	ended     bool
	failed    bool // final once it has ended
}

func newScript() *script { return &script{changed: make(chan struct{}, 1)} }

func scriptOf(text string) *script {
	s := newScript()
	s.watch(agent.Text{Delta: text})
	s.end()
	return s
}

func (s *script) edit(do func() (more []string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sentences = append(s.sentences, do()...)
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *script) watch(e agent.Event) {
	switch e := e.(type) {
	case agent.Text:
		s.edit(func() []string { return s.splitter.Write(e.Delta) })
	case agent.ToolUse: // "Let me look." is for now
		s.edit(s.splitter.Flush)
	}
}

// fail puts an excuse in place of the sentence that was broken off.
func (s *script) fail(excuse string) {
	s.edit(func() []string {
		s.splitter, s.failed = speech.Splitter{}, true
		return []string{excuse}
	})
}

func (s *script) end() {
	s.edit(func() []string {
		s.ended = true
		return s.splitter.Flush()
	})
}

// await reports whether there is more to say, once that is known.
func (s *script) await(ctx context.Context) bool {
	for ctx.Err() == nil {
		s.mu.Lock()
		more, ended := len(s.sentences) > 0, s.ended
		s.mu.Unlock()
		if more || ended {
			return more
		}
		select {
		case <-s.changed:
		case <-ctx.Done():
		}
	}
	return false
}

// take joins the sentences that are ready, since each request leaves a gap in the speech.
func (s *script) take() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var n, size int
	for _, sentence := range s.sentences {
		if size += utf8.RuneCountInString(sentence) + 1; n > 0 && size > maxPiece {
			break
		}
		n++
	}
	piece := strings.Join(s.sentences[:n], " ")
	s.sentences = s.sentences[n:]
	return piece
}
