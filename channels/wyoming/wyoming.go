// Package wyoming makes peep a voice satellite of Home Assistant: see docs/satellite.md.
//
// Home Assistant dials in. Each connection is a [link], with one goroutine that
// reads it and one that plays the [clip]s that it brings. The link that last said
// run-satellite has the [seat], and gets each wake word as a [turn].
package wyoming

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/lan"
	"example.com/peep/internal/limits"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/wyoming"
	"example.com/peep/tape"
)

const (
	name              = "wyoming"
	room tape.Session = "voice:room"
)

// New returns the plugin. List it after voice, and ahead of any other that
// arbitrates, so that a peep that Home Assistant has muted claims no wake word.
func New() agent.Plugin {
	return &plugin{waits: waits{
		answer: 30 * time.Second, ping: 10 * time.Second, beat: 2 * time.Second, redial: 5 * time.Second, timer: 2 * time.Second,
	}}
}

type waits struct {
	answer time.Duration // for whatever a peer owes next
	ping   time.Duration // for a sign of life from a peer that pings: Home Assistant does every 2 s
	beat   time.Duration // between peep's own, when it cannot read: Home Assistant gives up after 5 s
	redial time.Duration // after peep hangs up: Home Assistant dials again in 3 s
	timer  time.Duration // for word that a timer has finished
}

type plugin struct {
	config config
	waits  waits

	host    *agent.Host
	door    *door // nil if the satellite is off
	voice   aloud.Service
	seat    seat
	timers  timers
	talking sync.Mutex // over a turn, so that the next finds the link as it left it
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) (err error) {
	if p.door, err = p.config.parse(); p.door == nil {
		return err
	}
	var ok bool
	if p.voice, ok = agent.Lookup[aloud.Service](host); !ok {
		return errors.New("a satellite needs the voice plugin: list that ahead of wyoming")
	}
	p.host = host
	for _, h := range host.Status().Health {
		if _, hasModel := agent.Lookup[remote.Server](host); h.Part == "model" && !hasModel {
			host.Report(h.Part, agent.Off, h.Detail) // a satellite can do without, and its face should show no fault
		}
	}
	// Home Assistant would keep none of a child's limits, so it never hears one.
	p.seat = seat{host: host, child: limits.Reined(host, room), changed: make(chan struct{})}
	p.timers = timers{host: host, grace: p.waits.timer, running: map[string]*time.Timer{}, due: make(chan struct{}, 1)}
	p.voice.Arbitrate(func(context.Context, aloud.Wake) bool { return !p.seat.isPaused() })
	if !p.seat.child {
		p.voice.TakeOver(p.converse)
	}
	if p.door.public() {
		agent.Provide(host, lan.Open{})
		agent.Provide(host, lan.Service{Type: "_wyoming._tcp", Port: p.door.port})
	}
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	if p.door == nil {
		return nil, nil
	}
	return []agent.Channel{{Name: name, Run: p.serve}}, nil
}

// describe names each wake word's phrase, by which Home Assistant lets only one room answer.
func (p *plugin) describe() (info wyoming.Services) {
	artifact := func(name string) wyoming.Artifact {
		return wyoming.Artifact{Name: name, Attribution: wyoming.Attribution{Name: "peep"}, Installed: true}
	}
	var phrases map[string]string
	if words, ok := agent.Lookup[aloud.Words](p.host); ok {
		phrases = words()
	}
	device, names := p.host.Device, slices.Sorted(maps.Keys(phrases))
	info.Satellite = wyoming.Satellite{Artifact: artifact(device.Name), Area: device.Room, WakeWords: names}
	info.Satellite.Version = p.host.Status().Version
	var models []wyoming.WakeModel
	for _, word := range names {
		models = append(models, wyoming.WakeModel{Artifact: artifact(word), Languages: []string{device.Language}, Phrase: phrases[word]})
	}
	if models != nil {
		info.Wake = []wyoming.WakeProgram{{Artifact: artifact("microWakeWord"), Models: models}}
	}
	return info
}
