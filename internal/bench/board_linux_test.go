package bench

import (
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/speechtest"
	"example.com/peep/tape"
)

// onBoards runs peep as a board does: it listens, draws its eyes, serves its
// broker and page, and reaches its model over TLS. It is spoken to, then written to, then left alone.
func onBoards(b *testing.B, t *table) {
	columns := []string{"a board", "with a house", "and 200,000 entries"}
	boards := []*process{board(b, 0), board(b, 0, "--demo"), board(b, 200_000, "--demo")}
	for i, p := range boards {
		spoken := p.server.take()
		for _, message := range conversation {
			p.run(b, "ask", message)
		}
		weigh(t, columns[i], p.server.take())
		t.set(rowSpoken, columns[i], float64(spoken[0].size))
	}
	for i, r := range watch(b, boards...) {
		t.set(rowAnon, columns[i], r.anon)
		t.set("share of a core while listening, %", columns[i], r.cpuMillis/600)
		t.set(rowWritten, columns[i], r.written)
		t.set(rowCalls, columns[i], float64(len(boards[i].server.take())))
	}

	t.print()
	for _, column := range columns {
		t.atMost(rowAnon, column, 12)
		t.atMost(rowHello, column, 7000)
		t.atMost(rowSpoken, column, 7000)
		for _, row := range []string{rowPrefix, rowWritten, rowCalls} {
			t.atMost(row, column, 0)
		}
	}
}

const rowSpoken = `request for a spoken "hello", bytes`

// board returns once it has answered a spoken "hello", and has done what it does only on its first day.
func board(b *testing.B, entries int, flags ...string) *process {
	a, devices := newAgent(b, newServer(b), peep), b.TempDir()
	stt := speechtest.Recogniser(b, speechtest.Wyoming, speechtest.Reply{Text: "hello"})
	tts := speechtest.Synthesiser(b, speechtest.Wyoming)
	a.configure(b, fmt.Sprintf("model: {url: %q, name: instant}\nbroker: 127.0.0.1:0\nweb: 127.0.0.1:0\nvoice: {wake: %q, stt: {url: %q}, tts: {url: %q}}\n",
		a.overTLS(b), rig.Data(b, "wake/models/okay_nabu.json"), stt.URL, tts.URL))
	fill(b, filepath.Join(a.home, ".peep", "tape.db"), entries)

	mic := filepath.Join(devices, "mic.wav")
	rig.Check(b, os.WriteFile(mic, audio.EncodeWAV(room(b), audio.SpeechRate), 0o600))
	p := a.start(b, append([]string{
		"run", "--mic", "file:" + mic, "--speaker", "file:" + filepath.Join(devices, "speaker.wav"), "--eyes", "gif:" + filepath.Join(devices, "eyes.gif"),
	}, flags...)...)
	select {
	case <-tts.Asked:
	case <-time.After(time.Minute):
		b.Fatalf("no spoken answer:\n%s", p.log)
	}
	for { // it then fetches its fixed phrases, a second apart, and writes each once
		select {
		case <-tts.Asked:
		case <-time.After(settle):
			return p
		}
	}
}

// overTLS adds the server's certificate to the system's, which peep then loads as it would for a cloud.
func (a *agent) overTLS(b *testing.B) (url string) {
	secure := httptest.NewTLSServer(a.server.handler)
	b.Cleanup(secure.Close)
	path := filepath.Join(b.TempDir(), "server.pem")
	rig.Check(b, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	a.env = append(a.env, "SSL_CERT_FILE="+path)
	return secure.URL + "/v1"
}

// room is the wake word, a few words more, and five minutes of quiet.
func room(b *testing.B) []int16 {
	quiet := func(seconds int) []int16 { return make([]int16, seconds*audio.SpeechRate) }
	sound := func(name string) []int16 {
		samples, err := audio.ReadFile(rig.Data(b, name), audio.SpeechRate)
		rig.Check(b, err)
		return samples
	}
	return slices.Concat(quiet(3), sound("wake/clips/okay_nabu/2.wav"), sound("speech/read/cards-001.wav"), quiet(300))
}

// fill writes old talk in sessions of its own, so that "hello" still has no history.
func fill(b *testing.B, path string, entries int) {
	store, err := tape.Open(path)
	rig.Check(b, err)
	defer store.Close()
	var batch tape.Batch
	for i := range entries {
		batch.Entries = append(batch.Entries, tape.Entry{
			Session: tape.Session(fmt.Sprint("phone:", i/2%4)), Turn: fmt.Sprint(i / 2), Level: "owner", Time: time.Now(),
			Kind: tape.Message, Role: []tape.Role{tape.User, tape.Assistant}[i%2], Text: fmt.Sprint(conversation[i%len(conversation)], " ", i),
		})
		if len(batch.Entries) == 5000 || i == entries-1 {
			rig.Check(b, store.Commit(batch))
			batch.Entries = nil
		}
	}
}
