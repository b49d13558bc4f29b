package board

import "testing"

func TestConfigTxtsFilters(t *testing.T) {
	const line, pi3, pi4, pi400 = "dtparam=spi=on", "Raspberry Pi 3 Model B Plus Rev 1.3", "Raspberry Pi 4 Model B Rev 1.4", "Raspberry Pi 400 Rev 1.0"
	for _, c := range []struct {
		filters, model string
		inForce        bool
	}{
		{"[pi4]", pi400, true},
		{"[pi400]", pi400, true},
		{"[pi400]", pi4, false},
		{"[pi1]", pi4, false},
		{"[pi1]", "Raspberry Pi Model B Plus Rev 1.2", true},
		{"[pi3+]", pi3, true},
		{"[pi3+]", "Raspberry Pi 3 Model B Rev 1.2", false},
		{"[cm4]", "Raspberry Pi Compute Module 4S Rev 1.0", false},
		{"[pi500]", "", false},
		{"[pi5]\n[pi4]", pi4, true},
		{"[pi4]\n[gpio4=1]", pi4, true},
		{"[pi5]\n[gpio4=1]", pi4, false},
		{"[tryboot]\n[pi4]", pi4, false},
		{"[none]\n[pi5]\n[ALL]", pi4, true},
	} {
		if got := len(Lacking(c.filters+"\n"+line, c.model, []string{line})) == 0; got != c.inForce {
			t.Errorf("under %q on %q: in force is %v", c.filters, c.model, got)
		}
	}
}
