package backend

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/audio"
	"example.com/peep/internal/audio/signal"
)

func wavFile(t *testing.T, samples []int16, rate int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sound.wav")
	check(t, os.WriteFile(path, audio.EncodeWAV(samples, rate), 0o600))
	return path
}

func openMic(t *testing.T, d *Devices, path string) audio.Source {
	t.Helper()
	mic, err := d.Mic("file:" + path)
	check(t, err)
	t.Cleanup(func() { mic.Close() })
	return mic
}

func openSpeaker(t *testing.T, d *Devices, path string) audio.Sink {
	t.Helper()
	speaker, err := d.Speaker("file:" + path)
	check(t, err)
	t.Cleanup(func() { speaker.Close() })
	return speaker
}

func recorded(t *testing.T, path string) []int16 {
	t.Helper()
	samples, err := audio.ReadFile(path, recordRate)
	check(t, err)
	return samples
}

func write(t *testing.T, w io.Writer, samples []int16) {
	t.Helper()
	_, err := io.Copy(w, audio.Clip(samples, recordRate))
	check(t, err)
}

func TestFileMicPlaysInRealTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const rate = 11025 // not a whole number of frames in 20 ms
		start, mic := time.Now(), openMic(t, New(), wavFile(t, signal.Noise(30*rate), rate))
		var total int
		for buf := make([]byte, 4096); ; time.Sleep(3 * time.Millisecond) { // the reader's own work
			n, err := mic.Read(buf)
			if errors.Is(err, io.EOF) {
				break
			}
			check(t, err)
			total += n
			if due := time.Duration(total/2) * time.Second / rate; total < 2*30*rate && time.Since(start) != due {
				t.Fatalf("the sound up to %v came at %v", due, time.Since(start))
			}
		}
		if total != 2*30*rate {
			t.Errorf("got %d bytes", total)
		}
	})
}

func TestFilesShareATimeline(t *testing.T) {
	for _, first := range []string{"microphone", "speaker"} {
		synctest.Test(t, func(t *testing.T) {
			d, in, out := New(), wavFile(t, make([]int16, 6*16000), 16000), filepath.Join(t.TempDir(), "out.wav")
			time.Sleep(time.Hour) // the timeline has not started
			if first == "speaker" {
				openSpeaker(t, d, out).Close()
			} else {
				openMic(t, d, in)
			}
			time.Sleep(1500 * time.Millisecond)
			mic, speaker := openMic(t, d, in), openSpeaker(t, d, out)

			ctx, stop := context.WithCancel(t.Context())
			mixer, done := audio.NewMixer(), make(chan error)
			go func() { done <- mixer.Run(ctx, speaker) }()
			_, err := io.CopyN(io.Discard, mic, 2*4*16000)
			check(t, err)
			reply := signal.Noise(recordRate)
			check(t, mixer.Play(ctx, audio.Clip(reply, recordRate)))
			_, err = io.Copy(io.Discard, mic)
			check(t, err)
			stop()
			check(t, <-done)

			const period = recordRate / 50
			all := recorded(t, out) // still open, as after a crash
			got, at := signal.Trim(all)
			if late := at - 4*recordRate; late < 0 || late > period || !slices.Equal(got, reply) {
				t.Errorf("%s first: a reply at second 4 is %d samples late and %d long", first, late, len(got))
			}
			if over := len(all) - 6*recordRate; over < 0 || over > period {
				t.Errorf("%s first: 6 s made %d samples", first, len(all))
			}
		})
	}
}

func TestFileSpeakerRecordsAWritersAbsenceAsSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := wavFile(t, signal.Noise(9*recordRate), recordRate) // an older recording
		speaker, sound := openSpeaker(t, New(), path), signal.Noise(recordRate)
		write(t, speaker, sound)
		time.Sleep(recordSlack) // a hiccup leaves no gap
		write(t, speaker, sound)
		time.Sleep(2 * time.Second)
		write(t, speaker, sound)
		if got := recorded(t, path); !slices.Equal(got, slices.Concat(sound, sound, make([]int16, 2*recordRate), sound)) {
			t.Errorf("got %d samples", len(got))
		}
	})
}

func TestReopenedFilesCarryOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, sound := New(), signal.Noise(recordRate)
		in, out := wavFile(t, sound, recordRate), filepath.Join(t.TempDir(), "out.wav")
		for range 2 {
			speaker := openSpeaker(t, d, out)
			write(t, speaker, sound)
			check(t, speaker.Close())
		}
		if got := recorded(t, out); !slices.Equal(got, slices.Concat(sound, sound)) {
			t.Errorf("recorded %d samples", len(got))
		}
		_, err := io.CopyN(io.Discard, openMic(t, d, in), 1001)
		check(t, err)
		rest, err := io.ReadAll(openMic(t, d, in))
		check(t, err)
		if want, _ := io.ReadAll(audio.Clip(sound[500:], recordRate)); !bytes.Equal(rest, want) {
			t.Errorf("heard %d more bytes, want %d", len(rest), len(want))
		}
	})
}

func TestCloseEndsAFileMicsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mic := openMic(t, New(), wavFile(t, signal.Noise(16000), 16000))
		time.AfterFunc(time.Millisecond, func() { mic.Close() })
		if _, err := mic.Read(make([]byte, 640)); !errors.Is(err, os.ErrClosed) {
			t.Errorf("got %v", err)
		}
	})
}

func TestFileSpeakerStopsAtItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "out.wav")
		speaker := openSpeaker(t, New(), path)
		const second = 2 * recordRate // bytes
		time.Sleep(recordLimit / second * time.Second)
		_, err := speaker.Write(make([]byte, recordLimit%second))
		check(t, err)
		for _, wait := range []time.Duration{0, time.Hour} {
			time.Sleep(wait)
			_, err = speaker.Write(make([]byte, 2))
			wantError(t, err, path, "full at 1 GiB")
		}
	})
}

func TestFileErrors(t *testing.T) {
	d, sound := New(), signal.Noise(100)
	_, err := d.Mic("file:" + filepath.Join(t.TempDir(), "absent.wav"))
	wantError(t, err, "absent.wav", "no such file")
	_, err = d.Speaker("file:" + filepath.Join(t.TempDir(), "absent", "out.wav"))
	wantError(t, err, "out.wav", "writable folder")

	in := wavFile(t, sound, recordRate)
	openMic(t, d, in)
	_, err = d.Speaker("file:" + in)
	wantError(t, err, in, "another file")
	if !slices.Equal(recorded(t, in), sound) {
		t.Error("the microphone's file was harmed")
	}
}

func TestFilesAllocateNothingForAPeriod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, buf := New(), make([]byte, 960)
		mic := openMic(t, d, wavFile(t, signal.Noise(recordRate), recordRate))
		speaker := openSpeaker(t, d, filepath.Join(t.TempDir(), "out.wav"))
		if n := testing.AllocsPerRun(20, func() {
			_, err := mic.Read(buf)
			check(t, err)
			_, err = speaker.Write(buf)
			check(t, err)
		}); n != 0 {
			t.Errorf("%v allocations", n)
		}
	})
}
