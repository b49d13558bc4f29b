//go:build e2e

// Package e2e runs the real binary against real models.
package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/rig"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

// servers are llama.cpp, Whisper and Piper, as `make run` starts them.
type servers struct{ Model, STT, TTS string }

func realServers(t *testing.T) (s servers) {
	t.Helper()
	serve := exec.Command(rig.Program(t, "python3", "python3"), filepath.Join(rig.Root(), "internal/local/local.py"), "serve")
	serve.Stderr = t.Output()
	alive, err := serve.StdinPipe()
	rig.Check(t, err)
	addresses, err := serve.StdoutPipe()
	rig.Check(t, err)
	rig.Check(t, serve.Start())
	t.Cleanup(func() {
		alive.Close()
		rig.Check(t, serve.Wait())
	})
	rig.Check(t, json.NewDecoder(addresses).Decode(&s))
	return s
}

// use gives the test a home folder whose config names the servers.
func (s servers) use(t *testing.T) {
	home := t.TempDir()
	t.Setenv("PEEP_HOME", home)
	rig.Check(t, os.WriteFile(filepath.Join(home, "peep.yaml"), fmt.Appendf(nil,
		"model: {url: %q, timeout: 20m}\nvoice: {wake: %q, stt: {url: %q}, tts: {url: %q}}\n",
		s.Model, rig.Data(t, "wake/models/okay_nabu.json"), s.STT, s.TTS), 0o600))
}

func (s servers) transcribe(t *testing.T, samples []int16) string {
	t.Helper()
	whisper, err := speechapi.NewRecogniser(speechapi.Server{URL: s.STT, Timeout: 5 * time.Minute})
	rig.Check(t, err)
	text, err := whisper.Transcribe(t.Context(), samples)
	rig.Check(t, err)
	return text
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}
