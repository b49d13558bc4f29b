package tags

import (
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzFilter holds that what passes does not depend on how the stream was divided.
func FuzzFilter(f *testing.F) {
	f.Add("<think>hm [mood:sad]</think>\n [Mood: very happy] Hi <mood>shy</mood> a<b [thinking]", uint8(0))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		rig.Frugal(t, len(text))
		through := func(pieces ...string) (out string) {
			filter := Filter{Text: func(s string) { out += s }, Mood: func(s string) { out += "«" + s + "»" }}
			for _, piece := range pieces {
				filter.Write(piece)
			}
			filter.Flush()
			return out
		}
		characters := strings.Split(text, "") // a delta is a JSON string, and so has whole ones
		var pieces []string
		for piece := range slices.Chunk(characters, int(size)+1) {
			pieces = append(pieces, strings.Join(piece, ""))
		}
		rig.Equal(t, through(pieces...), through(text))
	})
}
