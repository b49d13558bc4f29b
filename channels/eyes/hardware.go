package eyes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/channels/eyes/internal/hardware"
	"example.com/peep/internal/board"
	"example.com/peep/internal/config"
	"example.com/peep/internal/display"
)

type wiring = hardware.Keys

// chosen is the panel that was asked for, and the setting that changes it.
func (p *plugin) chosen() (spec, source string) {
	if p.flag != "" {
		return p.flag, "--eyes"
	}
	return cmp.Or(p.config.Panel, board.Of(p.host).Profile.Panel.Kind), "eyes.panel"
}

func (p *plugin) fitPanel(spec, source string) (*hardware.Fitting, error) {
	fitting, err := hardware.Fit(p.host, &p.config.wiring, spec)
	if errors.Is(err, hardware.ErrUnknown) {
		err = fmt.Errorf("%w %.60q: set %s to %s", err, spec, source, choices)
	}
	return fitting, err
}

// hardware takes each panel that is not a terminal or a file. A mistake in the
// config does not keep the rest of peep from running. A fault ends the channel,
// whose restart opens the panel anew.
func (p *plugin) hardware(spec, source string) ([]agent.Channel, error) {
	fitting, err := p.fitPanel(spec, source)
	if err != nil && p.flag != "" {
		return nil, err
	} else if err != nil {
		p.host.Report(p.Name(), agent.Failed, err.Error())
		agent.Provide(p.host, config.Mistake{})
		return nil, nil
	}
	return []agent.Channel{{Name: p.Name(), Run: func(ctx context.Context) error {
		return fitting.Use(func(panel display.Panel) error { return p.animate(ctx, panel, "on "+fitting.Name) })
	}}}, nil
}

func (p *plugin) Checks() []cli.Check {
	return []cli.Check{{Part: "panel", Run: func(ctx context.Context, exam *cli.Exam) {
		spec, source := p.chosen()
		name := strings.ToLower(strings.TrimSpace(spec))
		if slices.Contains([]string{"", "off", "none", "term"}, name) || strings.HasPrefix(name, "gif:") {
			exam.Off("panel", "none on a bus: set eyes.panel, or name a board that has one")
		} else if fitting, err := p.fitPanel(spec, source); err != nil {
			exam.Fail("panel", "%v", err)
		} else {
			fitting.Examine(ctx, exam)
		}
	}}}
}
