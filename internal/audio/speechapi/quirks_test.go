package speechapi_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/speechapi"
)

// raw serves one Wyoming connection with exactly these lines.
func raw(t *testing.T, lines ...string) speechapi.Server {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	go func() {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, strings.Join(lines, "\n")+"\n")
		_, _ = io.Copy(io.Discard, conn)
	}()
	return speechapi.Server{URL: "tcp://" + l.Addr().String()}
}

// page answers every HTTP request with status 200 and this body.
func page(t *testing.T, body string) speechapi.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
	t.Cleanup(server.Close)
	return speechapi.Server{URL: server.URL}
}

func TestStreamedTranscript(t *testing.T) {
	text, err := transcribe(t.Context(), raw(t,
		`{"type":"transcript-start"}`,
		`{"type":"transcript-chunk","data":{"text":"lights"}}`,
		`{"type":"transcript","data":{"text":"lights off"}}`,
		`{"type":"transcript-stop"}`), 0)
	if text != "lights off" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestAudioStopAlone(t *testing.T) {
	format, pcm, err := speak(t.Context(), raw(t, `{"type":"audio-stop"}`))
	if format.Rate == 0 || format.Channels == 0 || len(pcm) != 0 || err != nil {
		t.Errorf("got %v, %d bytes, %v", format, len(pcm), err)
	}
}

func TestUnusableSpeech(t *testing.T) {
	const start = `{"type":"audio-start","data":{"rate":16000,"width":2,"channels":1}}`
	wav := string(audio.EncodeWAV(make([]int16, 100), 24000))
	for want, s := range map[string]speechapi.Server{
		"not the Wyoming protocol": raw(t, "HTTP/1.1 400 Bad Request"),
		"unusable audio format":    raw(t, `{"type":"audio-start","data":{"rate":0,"width":2,"channels":1}}`),
		"changed from 16000 Hz":    raw(t, start, `{"type":"audio-chunk","data":{"rate":8000,"width":2,"channels":1}}`),
		"(NoVoice: amy)":           raw(t, start, `{"type":"error","data":{"text":"amy","code":"NoVoice"}}`),
		"not WAV":                  page(t, "ID3, as an MP3 file starts"),
		"truncated":                page(t, wav[:100]),
	} {
		_, _, err := speak(t.Context(), s)
		wantLine(t, err, "voice.tts server", want)
	}
}

func TestUnusableTranscript(t *testing.T) {
	huge := strings.Repeat("a", 600<<10)
	event := `{"type":"transcript-chunk","data":{"text":"` + huge + `"}}`
	for _, tc := range []struct {
		server speechapi.Server
		want   string
	}{
		{page(t, `{"error":"failed to read WAV file"}`), "failed to read WAV file"},
		{page(t, `<html>`), "voice.stt.url"},
		{page(t, `{"text":"`+huge+huge+`"}`), "over the limit of 1 MiB"},
		{raw(t, event, event), "over the limit of 1 MiB"},
	} {
		_, err := transcribe(t.Context(), tc.server, 0)
		wantLine(t, err, tc.want)
	}
}
