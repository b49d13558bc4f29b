package backend

import (
	"strings"
	"testing"
)

// No test here may open or list a sound card: those run in a guest.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, w := range words {
		if err == nil || !strings.Contains(err.Error(), w) {
			t.Errorf("got %v, want an error with %q", err, w)
		}
	}
}

func TestSpecs(t *testing.T) {
	for spec, want := range map[string]target{
		"":                     {defaultScheme, "", -1},
		"alsa:seeed2micvoicec": {"alsa", "seeed2micvoicec", -1},
		"ALSA:1, 3":            {"alsa", "1", 3},
		"malgo:":               {"malgo", "", -1},
		"malgo:Jabra: 510, 2":  {"malgo", "Jabra: 510, 2", -1},
		"file:a,b:c.wav":       {"file", "a,b:c.wav", -1},
	} {
		if got, err := parse(spec); got != want || err != nil {
			t.Errorf("%q gave %+v, %v", spec, got, err)
		}
	}
	for spec, fix := range map[string]string{
		"hw:1,0": "alsa:CARD", "in.wav": "file:PATH", "file:": "file:PATH",
		"alsa:": "alsa:CARD", "alsa:1,": "NUMBER", "alsa:1,-1": "NUMBER", "alsa:hw:1": "peep audio devices",
	} {
		wantError(t, Check(spec), spec, fix)
	}
}
