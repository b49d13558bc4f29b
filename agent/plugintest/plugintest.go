// Package plugintest runs plugins in a kernel inside the test's own process,
// with no network. Beside them stand peep's loop, commands, skills and trust,
// in the order of the standard build, and a model that follows a script.
package plugintest

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/results"
	"example.com/peep/agent/skills"
	"example.com/peep/agent/slash"
	"example.com/peep/agent/trust"
	"example.com/peep/internal/config"
	"example.com/peep/internal/lineup"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

// Peep is a kernel that lasts as long as its test. Its home folder and its tape
// are new, and its clock stands at noon UTC on 14 June 2030.
type Peep struct {
	// Host reaches the tape, the events and the health list, and submits any message.
	Host *agent.Host

	t      testing.TB
	kernel *agent.Kernel
	model  *model
}

// Start is [New] for plugins that must start.
func Start(t testing.TB, yaml string, plugins ...agent.Plugin) *Peep {
	t.Helper()
	p, err := New(t, yaml, plugins...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// New gives the plugins their sections of yaml, as of a peep.yaml, and sets them
// up. It may also have the keys room, language, units and location.
func New(t testing.TB, yaml string, plugins ...agent.Plugin) (*Peep, error) {
	t.Helper()
	p := &Peep{t: t, model: &model{}}
	plugins = lineup.Join([]agent.Plugin{trust.New(), slash.New(), skills.New(), results.New(), loop.New(), p.model}, plugins)
	device := agenttest.Device(t)
	if err := configure(&device, yaml, plugins); err != nil {
		return nil, err
	}
	store, err := openStore(t, device.Home, plugins)
	if err != nil {
		return nil, err
	}
	p.kernel, err = agent.New(agent.Options{
		Device: device, Plugins: plugins, Store: store, Now: agenttest.Noon,
		Log:  slog.New(slog.NewTextHandler(t.Output(), nil)),
		Stop: func(err error) { t.Errorf("a plugin stopped peep: %v", err) },
	})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() {
		p.kernel.Close()
		for _, plugin := range slices.Backward(plugins) {
			if closer, ok := plugin.(io.Closer); ok {
				closeOrFail(t, closer)
			}
		}
	})
	p.Host = p.kernel.Host("test")
	return p, nil
}

func configure(d *agent.Device, yaml string, plugins []agent.Plugin) error {
	path := filepath.Join(d.Home, "peep.yaml")
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		return err
	}
	top := struct {
		Room, Language, Units string
		Location              []float64
	}{Language: d.Language, Units: d.Units}
	sections, err := config.Sections(&top, plugins)
	if err != nil {
		return err
	}
	err = config.Load(path, &top, sections)
	d.Room, d.Language, d.Units, d.Location = top.Room, top.Language, top.Units, top.Location
	return err
}

func openStore(t testing.TB, home string, plugins []agent.Plugin) (tape.Store, error) {
	store, err := agent.OpenStore(plugins, home)
	if errors.Is(err, agent.ErrPass) {
		return agenttest.Tape(t), nil
	} else if err == nil {
		t.Cleanup(func() { closeOrFail(t, store) })
	}
	return store, err
}

func closeOrFail(t testing.TB, c io.Closer) {
	if err := c.Close(); err != nil {
		t.Error(err)
	}
}

// Ask returns the reply to a message of that level, or "error: " and why there
// is none. Each level has a conversation of its own.
func (p *Peep) Ask(level agent.Level, text string) string {
	return agenttest.Ask(p.t, p.Host, agenttest.From(level.String(), level, text))
}

// RunChannels starts the plugins' channels, and returns once each of the parts
// has been reported as [agent.OK]. A channel that fails is not started again:
// it fails the test.
func (p *Peep) RunChannels(parts ...string) {
	p.t.Helper()
	channels, err := p.kernel.Channels()
	if err != nil {
		p.t.Fatal(err)
	}
	waiting, stop := context.WithTimeout(p.t.Context(), time.Minute)
	defer stop()
	events := p.Host.Subscribe(waiting)
	var running sync.WaitGroup
	p.t.Cleanup(running.Wait)
	for _, c := range channels {
		running.Go(func() {
			if err := c.Run(p.t.Context()); err != nil && p.t.Context().Err() == nil {
				p.t.Errorf("the channel %s failed: %v", c.Name, err)
				stop()
			}
		})
	}
	for _, part := range parts {
		for !slices.ContainsFunc(p.Host.Status().Health, func(h agent.Health) bool { return h.Part == part && h.Condition == agent.OK }) {
			if _, more := <-events; !more {
				p.t.Fatalf("%s was not reported as ok; the health list is %v", part, p.Host.Status().Health)
			}
		}
	}
}
