package speechapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/remote"
)

func TestDefaultPorts(t *testing.T) {
	stt, _ := NewRecogniser(Server{URL: "Wyoming://[::1]"})
	tts, _ := NewSynthesiser(Server{URL: "tcp://127.0.0.1/"})
	if a, b := stt.(*client).server.Host(), tts.(*client).server.Host(); a != "[::1]:10300" || b != "127.0.0.1:10200" {
		t.Errorf("got %s and %s", a, b)
	}
}

func TestTheLanguageGoesInTheFieldThatTheModelReads(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"text":"one %s, list %s"}`, r.FormValue("language"), r.FormValue("languages[]"))
	}))
	defer server.Close()
	for model, want := range map[string]string{"whisper-1": "one de, list", "gpt-transcribe": "one , list de"} {
		stt, _ := NewRecogniser(Server{URL: server.URL, Name: model, Language: "de-AT"})
		if got, err := stt.Transcribe(t.Context(), make([]int16, 1600)); err != nil || got != want {
			t.Errorf("%s: got %q, %v, want %q", model, got, err, want)
		}
	}
}

// trickle stands in for a protocol, as a fake clock cannot wait on a socket. It
// gives one byte after each of its delays.
type trickle struct {
	protocol
	audio.Source
	ctx    context.Context
	delays []time.Duration
}

func (s *trickle) speak(ctx context.Context, _ string) (audio.Source, error) {
	s.ctx = ctx
	return s, nil
}

func (s *trickle) Read([]byte) (int, error) {
	select {
	case <-time.After(s.delays[0]):
		s.delays = s.delays[1:]
		return 1, nil
	case <-s.ctx.Done():
		return 0, s.ctx.Err()
	}
}

func TestOnlyTheServersSilenceCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const s = time.Second
		c := &client{timeout: 30 * s, protocol: &trickle{delays: []time.Duration{29 * s, 29 * s, 31 * s}}}
		source, err := c.Speak(t.Context(), "Hello.")
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			time.Sleep(time.Hour) // the sentence before is playing
			if _, err := io.ReadFull(source, make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := source.Read(make([]byte, 1)); !errors.Is(err, remote.Silence(30*s)) {
			t.Errorf("got %v, want silence", err)
		}
	})
}
