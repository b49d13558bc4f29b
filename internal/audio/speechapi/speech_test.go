package speechapi_test

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/speechapi"
	"example.com/peep/internal/rig/speechtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const key = "sk-secret"

func eachProtocol(t *testing.T, test func(*testing.T, speechtest.Protocol)) {
	for _, p := range speechtest.Protocols() {
		t.Run(string(p), func(t *testing.T) { test(t, p) })
	}
}

func transcribe(ctx context.Context, s speechapi.Server, samples ...int16) (string, error) {
	s.Setting = "voice.stt"
	r, err := speechapi.NewRecogniser(s)
	if err != nil {
		return "", err
	}
	return r.Transcribe(ctx, samples)
}

func open(ctx context.Context, s speechapi.Server) (audio.Source, error) {
	s.Setting = "voice.tts"
	tts, err := speechapi.NewSynthesiser(s)
	if err != nil {
		return nil, err
	}
	return tts.Speak(ctx, "Hello.")
}

func speak(ctx context.Context, s speechapi.Server) (audio.Format, []byte, error) {
	source, err := open(ctx, s)
	if err != nil {
		return audio.Format{}, nil, err
	}
	defer source.Close()
	pcm, err := io.ReadAll(source)
	return source.Format(), pcm, err
}

// wantLine checks that err is one line that holds the parts and not the key.
func wantLine(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", parts)
	}
	line := err.Error()
	if strings.Contains(line, key) || strings.Contains(line, "\n") ||
		slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
		t.Errorf("got %q, want one line with %q and no key", line, parts)
	}
}

func TestTranscribe(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p speechtest.Protocol) {
		server := speechtest.Recogniser(t, p, speechtest.Reply{Text: " 开灯。\n"})
		want := speechtest.Request{Samples: speechtest.Tone(), Language: "zh"}
		if p == speechtest.OpenAI {
			want.Key, want.Name = key, "whisper-1"
		}
		text, err := transcribe(t.Context(), speechapi.Server{URL: server.URL, Key: key, Language: "zh-CN"}, want.Samples...)
		if text != "开灯。" || err != nil {
			t.Fatalf("got %q, %v", text, err)
		}
		if diff := cmp.Diff(want, <-server.Asked); diff != "" {
			t.Error(diff)
		}
	})
}

func TestCaptionsAreNotSpeech(t *testing.T) {
	for heard, want := range map[string]string{
		"[BLANK_AUDIO]": "", " (music) ": "", "*door slams*": "", "♪♪": "", "[ Silence ] (wind).": "", "（音乐）": "", "...": "", "": "",
		" Thank you.": "Thank you.", "Lights off. [BLANK_AUDIO]": "Lights off.", "Call Ann (work)": "Call Ann (work)", "2 * 3 * 4": "2 * 3 * 4",
	} {
		server := speechtest.Recogniser(t, speechtest.OpenAI, speechtest.Reply{Text: heard})
		if got, err := transcribe(t.Context(), speechapi.Server{URL: server.URL}, 0); got != want || err != nil {
			t.Errorf("%q: got %q, %v, want %q", heard, got, err, want)
		}
	}
}

func TestSpeak(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p speechtest.Protocol) {
		server := speechtest.Synthesiser(t, p)
		format, pcm, err := speak(t.Context(), speechapi.Server{URL: server.URL, Key: key, Voice: "amy", Speed: 1.5})
		tone, _ := binary.Append(nil, binary.LittleEndian, speechtest.Tone())
		if err != nil || format != (audio.Format{Rate: speechtest.ToneRate, Channels: 1}) || !slices.Equal(pcm, tone) {
			t.Fatalf("got %v, %d bytes, %v", format, len(pcm), err)
		}
		want := speechtest.Request{Text: "Hello.", Voice: "amy"}
		if p == speechtest.OpenAI {
			want.Key, want.Name, want.Speed = key, "tts-1", 1.5
		}
		if diff := cmp.Diff(want, <-server.Asked); diff != "" {
			t.Error(diff)
		}
		if n := server.Connections(); n != 1 {
			t.Errorf("%d connections", n)
		}
	})
}

func TestFaults(t *testing.T) {
	const short = 50 * time.Millisecond
	for _, tc := range []struct {
		name    string
		reply   speechtest.Reply
		timeout time.Duration
		want    string
	}{
		{"error", speechtest.Reply{Error: "out of\nmemory " + key}, 0, "out of memory"},
		{"hang", speechtest.Reply{Hang: true}, short, "sent nothing for 50ms"},
		{"stall", speechtest.Reply{Stall: true}, short, "sent nothing for 50ms"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			eachProtocol(t, func(t *testing.T, p speechtest.Protocol) {
				s := speechapi.Server{URL: speechtest.Synthesiser(t, p, tc.reply).URL, Key: key, Timeout: tc.timeout}
				_, _, err := speak(t.Context(), s)
				wantLine(t, err, "voice.tts server 127.0.0.1:", tc.want)
				if !tc.reply.Stall {
					s.URL = speechtest.Recogniser(t, p, tc.reply).URL
					_, err = transcribe(t.Context(), s, 0)
					wantLine(t, err, "voice.stt server 127.0.0.1:", tc.want)
				}
			})
		})
	}
}

func TestCutAnswer(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p speechtest.Protocol) {
		cut := speechtest.Reply{Cut: true}
		_, err := transcribe(t.Context(), speechapi.Server{URL: speechtest.Recogniser(t, p, cut).URL}, 0)
		wantLine(t, err, "voice.stt server", "hung up")
		_, pcm, err := speak(t.Context(), speechapi.Server{URL: speechtest.Synthesiser(t, p, cut).URL})
		wantLine(t, err, "voice.tts server")
		if len(pcm) == 0 {
			t.Error("what came before the cut was lost")
		}
	})
}

func TestWrongKey(t *testing.T) {
	server := speechtest.Recogniser(t, speechtest.OpenAI, speechtest.Reply{Status: 401, Error: "bad key " + key})
	_, err := transcribe(t.Context(), speechapi.Server{URL: server.URL, Key: key}, 0)
	wantLine(t, err, "refused the key", "check voice.stt.key")
}

func TestDeadServer(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p speechtest.Protocol) {
		var url string
		t.Run("lives", func(t *testing.T) { url = speechtest.Synthesiser(t, p).URL })
		_, _, err := speak(t.Context(), speechapi.Server{URL: url})
		wantLine(t, err, "cannot be reached", "voice.tts.url")
	})
}

func TestCancel(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p speechtest.Protocol) {
		stopped := errors.New("stopped")
		server := speechtest.Recogniser(t, p, speechtest.Reply{Hang: true})
		ctx, cancel := context.WithCancelCause(t.Context())
		go func() { <-server.Asked; cancel(stopped) }()
		if _, err := transcribe(ctx, speechapi.Server{URL: server.URL}, 0); !errors.Is(err, stopped) {
			t.Errorf("Transcribe: %v", err)
		}

		server = speechtest.Synthesiser(t, p, speechtest.Reply{Stall: true})
		for _, byClose := range []bool{false, true} {
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			source, err := open(ctx, speechapi.Server{URL: server.URL, Timeout: time.Hour})
			if err != nil {
				t.Fatal(err)
			}
			defer source.Close()
			if byClose {
				go source.Close()
			} else {
				go cancel(stopped)
			}
			if _, err := io.ReadAll(source); err == nil || errors.Is(err, stopped) == byClose {
				t.Errorf("Read, closed %v: %v", byClose, err)
			}
		}
	})
}

func TestBadSettings(t *testing.T) {
	for _, url := range []string{"", "nas:10300", "nas", "wyoming://", "ftp://nas", "http://u:" + key + "@nas:port/v1"} {
		_, err := speechapi.NewRecogniser(speechapi.Server{URL: url, Setting: "voice.stt"})
		wantLine(t, err, "voice.stt.url", "wyoming://HOST:10300")
	}
	_, err := speechapi.NewSynthesiser(speechapi.Server{URL: "tcp://127.0.0.1", Speed: 9, Setting: "voice.tts"})
	wantLine(t, err, "voice.tts.speed", "0.25 and 4")
	_, err = speechapi.NewSynthesiser(speechapi.Server{URL: "tcp://127.0.0.1", Timeout: -1, Setting: "voice.tts"})
	wantLine(t, err, "voice.tts.timeout")
}
