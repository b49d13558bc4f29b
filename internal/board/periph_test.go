package board

import "testing"

func TestATransferFitsBufsizOnceItIsAligned(t *testing.T) {
	for bufsiz, want := range map[string]int{"": 4096, "4096\n": 4096, "10000\n": 9984, "65536\n": 65536} {
		if got := transferLimit(bufsiz); got != want {
			t.Errorf("bufsiz %q: %d, want %d", bufsiz, got, want)
		}
	}
}
