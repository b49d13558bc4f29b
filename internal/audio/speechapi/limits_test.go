package speechapi_test

import (
	"encoding/binary"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/rig"
)

func TestTheLimitOfATranscript(t *testing.T) {
	rig.Edge(t, 1<<20, func(n int) error {
		_, err := transcribe(t.Context(), page(t, rig.Padded(`{"text":"hi"`, n-1)+"}"), 0)
		return err
	}, "over the limit of 1 MiB")
}

type silence struct{}

func (silence) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestTheLimitOfSpeech(t *testing.T) {
	play := func(size int) error {
		header := audio.EncodeWAV(nil, 24000)
		binary.LittleEndian.PutUint32(header[len(header)-4:], uint32(size-len(header)))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.CopyN(w, io.MultiReader(strings.NewReader(string(header)), silence{}), int64(size))
		}))
		defer server.Close()
		sound, err := open(t.Context(), speechapi.Server{URL: server.URL})
		rig.Check(t, err)
		defer sound.Close()
		_, err = io.Copy(io.Discard, sound)
		return err
	}
	rig.Check(t, play(64<<20))
	rig.WantError(t, play(64<<20+2), "over the limit of 64 MiB")
}
