//go:build e2e

package e2e

import (
	"encoding/json"
	"image/gif"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/peep/audio"
	"example.com/peep/internal/rig"
	"example.com/peep/tape"
)

const rate = audio.SpeechRate

func sound(t *testing.T, path string) []int16 {
	t.Helper()
	samples, err := audio.ReadFile(path, rate)
	rig.Check(t, err)
	return samples
}

// hear runs peep on a recording, and returns the messages on the tape and the
// folder of out.wav and eyes.gif.
func hear(t *testing.T, binary string, said []int16) (messages []string, dir string) {
	t.Helper()
	dir = t.TempDir()
	rig.Check(t, os.WriteFile(filepath.Join(dir, "in.wav"), audio.EncodeWAV(said, rate), 0o600))
	t.Log(rig.Run(t, binary, "run", "--mic", "file:"+dir+"/in.wav", "--speaker", "file:"+dir+"/out.wav", "--eyes", "gif:"+dir+"/eyes.gif"))
	for line := range strings.Lines(rig.Run(t, binary, "tape", "export")) {
		var e tape.Entry
		if rig.Check(t, json.Unmarshal([]byte(line), &e)); e.Kind == tape.Message {
			messages = append(messages, e.Text)
		}
	}
	return messages, dir
}

func TestVoiceTurn(t *testing.T) {
	binary, local := rig.Build(t, "./cmd/peep"), realServers(t)
	word, speech := sound(t, rig.Data(t, "wake/clips/okay_nabu/2.wav")), sound(t, rig.Data(t, "speech/read/austen-0880.wav"))
	const wordEnd, speechStart = rate * 14 / 10, rate / 5
	for name, said := range map[string][]int16{
		"after a pause": slices.Concat(word, speech),
		"in one breath": slices.Concat(word[:wordEnd], speech[speechStart:]),
	} {
		t.Run(name, func(t *testing.T) {
			local.use(t)
			messages, dir := hear(t, binary, said)
			if len(messages) < 2 {
				t.Fatalf("the tape has %q", messages)
			}
			heard := strings.Join(words(messages[0]), " ")
			rig.Equal(t, strings.HasPrefix(heard, "he was not") && strings.HasSuffix(heard, "young man"), true)

			reply := words(strings.Join(messages[1:], " "))
			readBack := words(local.transcribe(t, sound(t, filepath.Join(dir, "out.wav"))[len(said):]))
			missed := slices.DeleteFunc(slices.Clone(reply), func(w string) bool { return slices.Contains(readBack, w) })
			if t.Logf("Whisper reads back %d of %d words", len(reply)-len(missed), len(reply)); len(missed) > len(reply)/4 {
				t.Errorf("it read %q", readBack)
			}

			f, err := os.Open(filepath.Join(dir, "eyes.gif"))
			rig.Check(t, err)
			defer f.Close()
			eyes, err := gif.DecodeAll(f)
			rig.Check(t, err)
			rig.Equal(t, len(eyes.Image) > 25, true)
		})
	}
}

func TestSpeechWithoutTheWakeWordGoesNowhere(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	reached := make(chan bool)
	go func() {
		conn, err := l.Accept()
		if err == nil {
			conn.Close()
		}
		reached <- err == nil
	}()
	address := l.Addr().String()
	servers{"http://" + address + "/v1", "wyoming://" + address, "wyoming://" + address}.use(t)
	messages, dir := hear(t, rig.Build(t, "./cmd/peep"), sound(t, rig.Data(t, "speech/read/austen-0880.wav")))
	l.Close()
	rig.Equal(t, <-reached, false)
	rig.Equal(t, messages, nil)
	rig.Equal(t, slices.Max(sound(t, filepath.Join(dir, "out.wav"))), 0)
}
