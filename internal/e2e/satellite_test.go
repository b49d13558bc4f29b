//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/rig"
)

// satellite is a peep with no model and no speech server.
type satellite struct {
	*rig.Output
	binary, home, port string
	stop               func() error
}

// startSatellite has someone say the wake word and a sentence again and again, so that a peer may come at any time.
func startSatellite(t *testing.T, mic bool) satellite {
	s := satellite{binary: rig.Build(t, "./cmd/peep"), home: t.TempDir(), port: rig.FreePort(t)}
	config := fmt.Sprintf("name: hall\nroom: Porch\nbroker: off\nweb: off\nvoice: {wake: %q}\nwyoming: {allow: 127.0.0.1, listen: %s}\n",
		rig.Data(t, "wake/models/okay_nabu.json"), s.port)
	rig.Check(t, os.WriteFile(filepath.Join(s.home, "peep.yaml"), []byte(config), 0o600))
	source := "off"
	if mic {
		once := slices.Concat(make([]int16, 4*rate), sound(t, rig.Data(t, "wake/clips/okay_nabu/2.wav")), sentence(t), make([]int16, 4*rate))
		rig.Check(t, os.WriteFile(filepath.Join(s.home, "in.wav"), audio.EncodeWAV(slices.Repeat(once, 20), rate), 0o600))
		source = "file:" + filepath.Join(s.home, "in.wav")
	}
	s.Output, s.stop = rig.Start(t, exec.Command(s.binary, "--home", s.home, "run", "--mic", source, "--speaker", "file:"+filepath.Join(s.home, "out.wav")))
	s.Expect(t, "waiting for Home Assistant")
	return s
}

func sentence(t *testing.T) []int16 { return sound(t, rig.Data(t, "speech/read/austen-0880.wav")) }

// spoke stops peep, and says for how long its speaker played the peers' 2 kHz, and other sounds after that.
func (s satellite) spoke(t *testing.T) (tone, after time.Duration) {
	rig.Check(t, s.stop())
	for frame := range slices.Chunk(sound(t, filepath.Join(s.home, "out.wav")), rate/100) {
		var sum complex128
		for i, v := range frame {
			sum += cmplx.Rect(float64(v), 2*math.Pi*2000*float64(i)/rate)
		}
		if cmplx.Abs(sum)/float64(len(frame)) > 2000 {
			tone, after = tone+10*time.Millisecond, 0
		} else if slices.Max(frame) > 100 {
			after += 10 * time.Millisecond
		}
	}
	return tone.Round(100 * time.Millisecond), after
}

func hassPython(t *testing.T, args ...string) *exec.Cmd {
	python := rig.Local("homeassistant", "bin", "python")
	if out, err := exec.Command(python, "-c", "import wyoming").CombinedOutput(); err != nil {
		rig.Missing(t, fmt.Sprintf("the wyoming package (%v %s)", err, bytes.TrimSpace(out)), "make e2e")
	}
	return exec.Command(python, args...)
}

func TestTheReferencePackageDrivesTheSatellite(t *testing.T) {
	driver, heard := hassPython(t, "testdata/satellite_driver.py"), filepath.Join(t.TempDir(), "heard.wav")
	peep := startSatellite(t, true)
	driver.Args = append(driver.Args, peep.port, heard)
	out, _ := rig.Start(t, driver)
	out.Await(t, "hall in Porch\nhello\nOkay Nabu\nasr to tts\nplayed\n")
	peep.Await(t, "He was not ill disposed.")
	peep.Await(t, "peep: Quite so.")
	peep.Await(t, "muted by Home Assistant")
	tone, _ := peep.spoke(t)
	rig.Equal(t, tone, time.Second)
	rig.Equal(t, strings.Contains(peep.String(), "model off"), true) // and not failed

	// The sentence is loud enough to be sent as it is.
	said := sentence(t)
	pcm := func(samples []int16) []byte { return audio.EncodeWAV(samples, rate)[44:] }
	rig.Equal(t, bytes.Contains(pcm(sound(t, heard)), pcm(said[rate/2:len(said)-rate/5])), true)
	rig.Equal(t, strings.Contains(rig.Run(t, peep.binary, "--home", peep.home, "tape", "log", "--session", "voice:room"), "Quite so."), true)
}

func startAssist(t *testing.T, mic bool) (peep satellite, hass *rig.Output, tell func(string)) {
	rig.Program(t, "ffmpeg", "ffmpeg")
	cmd := hassPython(t, "testdata/home_assistant_satellite.py", t.TempDir(), rig.FreePort(t))
	peep = startSatellite(t, mic)
	cmd.Args = append(cmd.Args, peep.port)
	lines, err := cmd.StdinPipe()
	rig.Check(t, err)
	hass, _ = rig.Start(t, cmd)
	t.Cleanup(func() { lines.Close() })
	hass.Await(t, "assist_satellite.porch_hall = idle")
	peep.Await(t, "Home Assistant at 127.0.0.1 answers")
	return peep, hass, func(line string) { fmt.Fprintln(lines, line) }
}

func TestHomeAssistantAnnouncesThroughTheSatellite(t *testing.T) {
	peep, hass, tell := startAssist(t, false)
	tell("announce Dinner is ready")
	hass.Await(t, "= responding")
	hass.Await(t, "announced")
	tone, _ := peep.spoke(t)
	rig.Equal(t, tone, time.Second)
}

func TestHomeAssistantAnswersThroughTheSatellite(t *testing.T) {
	peep, hass, tell := startAssist(t, true)
	tell("hang\nset a timer for 1 second") // the next wake word interrupts the first
	hass.Await(t, "recognised 'hang'")
	for _, step := range []string{"recognised 'set a timer", "= processing", "= responding", "= idle"} {
		hass.Await(t, step)
	}
	peep.Await(t, "set a timer for 1 second")
	peep.Await(t, "peep: Timer set")
	hass.Await(t, "= listening")
	tone, ringing := peep.spoke(t)
	if tone != time.Second || ringing < time.Second { // the chime is shorter
		t.Errorf("the reply lasted %v, and the timer rang for %v", tone, ringing)
	}
	rig.Equal(t, strings.Count(hass.String(), "Traceback"), 0)
}
