package voice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/audio"
	"example.com/peep/internal/audio/backend"
	"example.com/peep/internal/safefile"
)

// device is the microphone or the speaker that the user asked for.
type device struct {
	part string
	spec string
	file string // its path, if it is a file
}

func newDevice(part, spec string) device {
	d := device{part: part, spec: spec}
	if scheme, path, _ := strings.Cut(spec, ":"); strings.EqualFold(scheme, "file") {
		d.file = path
	}
	return d
}

func (d device) off() bool { return strings.EqualFold(d.spec, "off") }

// inHome makes a file that the config names relative to the home folder.
func inHome(home, spec string) string {
	if path := newDevice("", spec).file; path != "" && !filepath.IsAbs(path) {
		return "file:" + filepath.Join(home, path)
	}
	return spec
}

// check finds the mistakes that no retry would mend, before anything is written.
func check(mic, speaker device) error {
	for _, d := range []device{mic, speaker} {
		if err := backend.Check(d.spec); err != nil && !d.off() {
			return fmt.Errorf("%s: %w", d.part, err)
		}
	}
	if err := safefile.CheckKind(speaker.file, "WAV", "RIFF"); err != nil {
		return err
	}
	if mic.file == "" {
		return nil
	}
	in, _ := os.Stat(mic.file)
	if out, _ := os.Stat(speaker.file); os.SameFile(in, out) {
		return fmt.Errorf("the speaker would overwrite the microphone's file %s: give it another", mic.file)
	}
	src, err := audio.Open(mic.file)
	if err != nil {
		return err
	}
	return src.Close()
}

// channel opens a device and uses it. A card that fails is opened again by the
// supervisor. A file runs once, and its end is that of `peep run`.
func channel[D interface {
	Format() audio.Format
	io.Closer
}](host *agent.Host, d device, open func(string) (D, error), use func(context.Context, D) error, absent func()) agent.Channel {
	var seen bool
	run := func(ctx context.Context) error {
		if d.off() {
			absent()
			host.Report(d.part, agent.Off, "turned off")
			return nil
		}
		opened, err := open(d.spec)
		if d.spec == "" && !seen && errors.Is(err, backend.ErrNoCard) {
			absent()
			host.Report(d.part, agent.Off, "peep takes typed text: "+err.Error())
			return nil
		} else if err != nil {
			return err
		}
		seen = true
		host.Report(d.part, agent.OK, cmp.Or(d.spec, "the default device")+", "+opened.Format().String())
		err = use(ctx, opened)
		return cmp.Or(err, opened.Close())
	}
	if d.file == "" {
		return agent.Channel{Name: d.part, Run: run}
	}
	return agent.Channel{Name: d.part, Run: func(ctx context.Context) error {
		host.Stop(run(ctx))
		return nil
	}}
}
