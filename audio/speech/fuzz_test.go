package speech

import (
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/peep/internal/rig"
)

// FuzzSplitter holds that the sentences are short, and do not depend on how the stream was divided.
func FuzzSplitter(f *testing.F) {
	for _, reply := range replies {
		f.Add(reply[0], uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		rig.Frugal(t, len(text))
		sentences := split(text)
		rig.Equal(t, split(rig.Pieces(text, size)...), sentences)
		for _, s := range sentences {
			if strings.TrimSpace(s) == "" || !utf8.ValidString(s) || utf8.RuneCountInString(s) > maxSentence+maxAhead {
				t.Errorf("%q is not fit to speak", s)
			}
		}
	})
}
