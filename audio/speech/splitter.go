// Package speech has the [Splitter], for a channel that says a model's Markdown aloud as it streams.
package speech

import "unicode/utf8"

// Splitter cuts a streamed reply into sentences fit to speak, without Markdown
// or emoji. The sentences do not depend on how the stream was divided. The zero
// value is ready to use.
type Splitter struct {
	partial []byte // the start of a rune
	ahead   []rune // waiting for what follows to settle their meaning
	markup  markup
}

// Write takes the next piece of the reply and returns the sentences that it completes.
func (s *Splitter) Write(delta string) []string {
	for i := range len(delta) {
		s.partial = append(s.partial, delta[i])
		for utf8.FullRune(s.partial) {
			r, size := utf8.DecodeRune(s.partial)
			s.partial = append(s.partial[:0], s.partial[size:]...)
			if r != utf8.RuneError {
				s.ahead = append(s.ahead, r)
				s.settle()
			}
		}
	}
	done := s.markup.out.done
	s.markup.out.done = nil
	return done
}

// Clause gives up the first clause of the sentence under way, or "" if none is
// whole yet. A voice can start on it while the rest is written.
func (s *Splitter) Clause() string { return s.markup.out.clause() }

// Flush ends the reply and returns its last sentences. The Splitter is then
// ready for another.
func (s *Splitter) Flush() []string {
	done := s.Write("\n") // nothing looks past the end of a line
	*s = Splitter{}
	return done
}

// settle hands on every token whose meaning is now certain.
func (s *Splitter) settle() {
	rest := s.ahead
	for len(rest) > 0 {
		n := s.markup.take(rest)
		if n == 0 {
			break
		}
		rest = rest[n:]
	}
	s.ahead = append(s.ahead[:0], rest...)
}
