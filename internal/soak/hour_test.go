//go:build soak && linux

package soak

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/alsa"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/guest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/rig/speechtest"
)

const (
	round  = 20 * time.Second // of one spoken request, and one from each phone
	capped = "/cgroup/peep"

	speakerRate = 48000
)

func TestAnHourInLittleMemory(t *testing.T) {
	if guest.Inside() {
		liveAnHour(t)
		return
	}
	card := t.TempDir() // the binary is on it, so that its pages count against the cap
	rig.Run(t, "cp", guest.Binary(t, "./cmd/peep"), filepath.Join(card, "peep"))
	rig.Run(t, "cp", rig.Data(t, "wake/models/okay_nabu.json"), rig.Data(t, "wake/models/okay_nabu.tflite"), card)
	guest.Machine{
		OwnClock: os.Getenv("PEEP_SOAK_CLOCK") == "guest", Limit: 5 * time.Hour, Disk: guest.NewDisk(t, card),
		Modules: []string{"cuse", "snd-aloop enable=1,1 id=Mic,Speaker"}, Packages: []string{"rt-tests", "libnuma1", "libc6"}, // for cyclictest
		Files: map[string]string{
			"/word.wav": rig.Data(t, "wake/clips/okay_nabu/2.wav"), "/speech.wav": rig.Data(t, "speech/read/austen-0880.wav"),
		},
	}.Test(t, guest.Build{Tags: []string{"soak"}, Pass: []string{"PEEP_SOAK_SCALE", "PEEP_SOAK_SEED"}})
}

func liveAnHour(t *testing.T) {
	random, rounds, word, speech := seeded(t), scaled(t, int(time.Hour/round)), sound(t, "/word.wav"), sound(t, "/speech.wav")
	peep := underCap(t)
	model := modeltest.New(t)
	model.Otherwise(modeltest.Say("[mood:happy] That is a fine thing to say. ", "[mood:curious] I will think it over."))
	stt := speechtest.Recogniser(t, speechtest.Wyoming, speechtest.Reply{Text: "he was not an ill disposed young man"})
	tts := speechtest.Synthesiser(t, speechtest.Wyoming, speechtest.Reply{Sound: speech})
	write(t, "/disk", "peep.yaml", model.Config()+fmt.Sprintf(`name: hall
voice: {wake: [/disk/okay_nabu.json], mic: "alsa:Mic,1", speaker: "alsa:Speaker", stt: {url: %q}, tts: {url: %q}}
eyes: {panel: ssd1306}
`, stt.URL, tts.URL))
	var drawn atomic.Int64
	guest.I2C(t, "/dev/i2c-1", func(_ uint16, written, _ []byte) error { drawn.Add(int64(len(written))); return nil })

	running := peep("run")
	log, stop := rig.Start(t, running)
	log.Await(t, "peep is up")
	speaker, mic, report := watch(t, "Speaker/pcm0p"), watch(t, "Mic/pcm1c"), witness(t)
	underruns, overruns := &speaker.restarts, &mic.restarts
	room, err := alsa.OpenSpeaker("Mic", 0) // in the format that peep has chosen for the other end
	rig.Check(t, err)
	defer room.Close()
	rig.Equal(t, room.Format().Rate*room.Format().FrameSize(), 2*audio.SpeechRate)
	said := make([]int16, round/time.Second*audio.SpeechRate)
	copy(said[audio.SpeechRate:], slices.Concat(word, speech))
	pcm := audio.EncodeWAV(said, audio.SpeechRate)
	pcm = pcm[len(pcm)-2*len(said):]
	phones := map[string]*mqtttest.Client{"ada": pair(t, peep, "ada"), "ben": pair(t, peep, "ben")}

	t.Log("peep is listening")
	var anon int
	for i := range rounds {
		played, before := make(chan error), drawn.Load()
		go func() { _, err := room.Write(pcm); played <- err }()
		time.Sleep(within(random, round*2/3))
		for name, phone := range phones {
			phone.Publish("peep/hall/in/"+name, fmt.Sprintf("what of the young man, number %d", i))
		}
		for _, phone := range phones {
			rig.Equal(t, strings.Contains(phone.Next().Payload, "think it over"), true)
		}
		rig.Check(t, <-played)
		if drawn.Load() == before {
			t.Errorf("the eyes did not move in round %d", i+1)
		}
		anon = max(anon, figure(t, fmt.Sprintf("/proc/%d/status", running.Process.Pid), "RssAnon:"))
		if i%15 == 0 {
			t.Logf("round %d of %d: %d underruns, %d overruns, RssAnon at most %d KiB", i+1, rounds, underruns.Load(), overruns.Load(), anon)
		}
	}

	report()
	peak, err := os.ReadFile(capped + "/memory.peak")
	rig.Check(t, err)
	// The synthesiser is also asked for peep's fixed phrases.
	spoken := len(slices.DeleteFunc(tts.Texts(), func(text string) bool { return !strings.Contains(text, "think it over") }))
	t.Logf("%v: %d replies spoken, %d underruns, %d overruns, %d KiB to the eyes; RssAnon at most %d KiB; the cgroup's peak, with its page cache, %s bytes",
		time.Duration(rounds)*round, spoken, underruns.Load(), overruns.Load(), drawn.Load()>>10, anon, bytes.TrimSpace(peak))
	t.Logf("at most %d ms of the speaker's buffer were empty, and %d ms of the microphone's full",
		speaker.behind.Load()*1000/speakerRate, mic.behind.Load()*1000/audio.SpeechRate)
	rig.Equal(t, spoken, rounds)
	rig.Equal(t, underruns.Load()+overruns.Load(), 0)
	rig.Equal(t, figure(t, capped+"/memory.events", "oom_kill"), 0)

	t.Log("stalling peep, since the count is worth something only if a stall shows in it")
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGCONT} {
		rig.Check(t, running.Process.Signal(signal))
		time.Sleep(time.Second)
	}
	rig.Equal(t, underruns.Load() > 0 && overruns.Load() > 0, true)
	rig.Check(t, stop())
	rig.Check(t, peep("tape", "check").Run())
}

func sound(t *testing.T, path string) []int16 {
	samples, err := audio.ReadFile(path, audio.SpeechRate)
	rig.Check(t, err)
	return samples
}

// underCap gives peep's commands, which share a cgroup of 64 MiB. The guest has no swap.
func underCap(t *testing.T) func(args ...string) *exec.Cmd {
	rig.Check(t, exec.Command("sh", "-ec", `ip link set lo up; mkdir /cgroup; mount -t cgroup2 none /cgroup
		echo +memory >/cgroup/cgroup.subtree_control; mkdir $0; echo 64M >$0/memory.max`, capped).Run())
	group, err := os.Open(capped)
	rig.Check(t, err)
	t.Cleanup(func() { group.Close() })
	return func(args ...string) *exec.Cmd {
		cmd := exec.Command("/disk/peep", append([]string{"--home", "/disk"}, args...)...)
		cmd.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(group.Fd())}
		return cmd
	}
}

func pair(t *testing.T, peep func(...string) *exec.Cmd, name string) *mqtttest.Client {
	var login struct{ Username, Password string }
	out, err := peep("pair", "--json", name).Output()
	rig.Check(t, err)
	rig.Check(t, json.Unmarshal(out, &login))
	return mqtttest.At(t, "127.0.0.1:1884", login.Username, login.Password).Subscribe("peep/hall/out/" + name)
}
