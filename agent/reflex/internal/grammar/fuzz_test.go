package grammar

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzGrammar holds that each fault names its line, and that what is left of a file can be matched against.
func FuzzGrammar(f *testing.F) {
	f.Add("intent a:\n go (<far> & [fast {k=f}])\nrule far: far | {any} away\nrule before: please\nsame: rapid=fast\nnumbers: two=2 ten=10\nsay x: y", "please go rapid two away")
	f.Fuzz(func(t *testing.T, file, sentence string) {
		rig.Frugal(t, len(file)+len(sentence))
		g, faults := load(file)
		for _, fault := range faults {
			rig.WantError(t, errors.New(fault), "x.txt:")
		}
		g.Number(g.Words(sentence))
		windows, _ := load(strings.ReplaceAll(file, "\n", "\r\n\r\n"))
		got, want := read(windows, sentence), read(g, sentence)
		rig.Equal(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	})
}
