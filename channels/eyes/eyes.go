// Package eyes is the plugin that shows what peep is doing as a face.
//
// One goroutine follows the events and tells the [stage]. The panel, and each
// page that watches, then asks the stage for the picture of the moment at its
// own pace, so one that is slow only misses frames.
package eyes

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/channels/eyes/internal/hardware"
	"example.com/peep/channels/eyes/internal/panel"
)

// New returns the plugin.
func New() agent.Plugin {
	p := &plugin{}
	p.config.habits = usualHabits()
	return p
}

type plugin struct {
	config struct {
		Panel string `bare:""`
		wiring
		habits
	}
	flag  string
	run   *cobra.Command // has the streams
	host  *agent.Host
	stage *stage
}

const choices = "ssd1306, sh1106, st7789, gc9a01, fb:DEVICE, term, gif:FILE or off"

func (*plugin) Name() string  { return "eyes" }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) ExtendCLI(prog *cli.Program) {
	p.run = prog.Run
	p.run.Flags().StringVar(&p.flag, "eyes", "", "show the eyes on this `panel`: "+choices)
	prog.Root.AddCommand(cli.Group("eyes", "See the face", demoCommand()))
}

func (p *plugin) Setup(host *agent.Host) error {
	if err := p.config.check(); err != nil {
		return err
	}
	p.host, p.stage = host, newStage(host, &p.config.habits)
	p.offerMoods()
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	screens, err := p.screens()
	if err != nil {
		return nil, err
	}
	return append(screens, agent.Channel{Name: "face", Run: p.stage.follower()}), nil
}

func (p *plugin) screens() ([]agent.Channel, error) {
	spec, source := p.chosen()
	switch kind, path := hardware.Split(spec); kind {
	case "", "off", "none":
		if path == "" {
			return p.off("no panel: to see them, set " + source + " to term or gif:FILE")
		}
	case "term":
		if path == "" {
			return p.terminal()
		}
	case "gif":
		if path == "" {
			return nil, fmt.Errorf("%s names no file: write gif:FILE", source)
		}
		if p.flag == "" && !filepath.IsAbs(path) {
			path = filepath.Join(p.host.Device.Home, path)
		}
		return p.gif(path, source)
	}
	return p.hardware(spec, source)
}

func (p *plugin) off(why string) ([]agent.Channel, error) {
	p.host.Report(p.Name(), agent.Off, why)
	return nil, nil
}

func (p *plugin) terminal() ([]agent.Channel, error) {
	screen, err := panel.OpenTerminal(p.run.OutOrStdout())
	if err != nil {
		return p.off(err.Error() + ": use gif:FILE to record the eyes")
	}
	return []agent.Channel{{Name: p.Name(), Run: func(ctx context.Context) error {
		defer screen.Close()
		return p.animate(ctx, screen, "in the terminal")
	}}}, nil
}

func (p *plugin) gif(path, source string) ([]agent.Channel, error) {
	file, err := panel.CreateGIF(path)
	if err != nil {
		return nil, fmt.Errorf("cannot record the eyes: %w: in %s, name a file in a folder that peep can write to", err, source)
	}
	return []agent.Channel{{Name: p.Name(), Run: func(ctx context.Context) error {
		if err := p.animate(ctx, file, "recording to "+path); err != nil {
			// The file stays open, so that a restart goes on with the same recording.
			return fmt.Errorf("%w: make room on that disk, or name another file in %s", err, source)
		}
		return file.Close()
	}}}, nil
}
