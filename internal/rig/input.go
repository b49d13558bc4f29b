package rig

import (
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
)

// Frugal fails the test if the rest of it allocates more than 32 MiB, and 8 KiB
// for each byte of its input. So a parser may not believe a length that it reads.
func Frugal(t testing.TB, input int) {
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	before := allocated()
	t.Cleanup(func() {
		if spent := allocated() - before; spent > 32<<20+uint64(input)<<13 {
			t.Errorf("%d bytes of input cost %d MiB", input, spent>>20)
		}
	})
}

// Pieces cuts a text as a stream might, at every size+1 bytes, even inside a character.
func Pieces(text string, size uint8) (pieces []string) {
	for piece := range slices.Chunk([]byte(text), int(size)+1) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// Edge holds try to a limit: it must take that much, and refuse one more, and
// ten times as much, in one line that has these parts.
func Edge(t testing.TB, limit int, try func(n int) error, parts ...string) {
	t.Helper()
	if err := try(limit); err != nil {
		t.Errorf("at the limit of %d: %.200v", limit, err)
	}
	WantError(t, try(limit+1), parts...)
	WantError(t, try(10*limit), parts...)
}

// Padded is text, and then spaces up to n bytes.
func Padded(text string, n int) string { return text + strings.Repeat(" ", n-len(text)) }
