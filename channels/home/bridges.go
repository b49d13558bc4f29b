package home

import (
	"cmp"
	"context"
	"sync"
	"time"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/channels/home/internal/discovery"
	"example.com/peep/channels/home/internal/hass"
	"example.com/peep/channels/home/internal/tasmota"
	"example.com/peep/channels/home/internal/zigbee"
	"example.com/peep/internal/home"
)

func (p *plugin) mqttSource(broker home.Broker, demo bool) *source {
	b, prefix := bus.New(p.house), cmp.Or(broker.Discovery, "homeassistant")
	opts := zigbee.Options{Source: "demo", Bases: p.config.Zigbee2MQTT, Birth: prefix + "/status", Now: time.Now}
	if !demo {
		opts.Source = "zigbee2mqtt"
		tasmota.Attach(b)
		bridge := discovery.Attach(b, prefix)
		for _, d := range p.config.Devices {
			if err := d.declare(bridge); err != nil {
				p.house.Complain(d.id(), home.Problem{Source: "config", What: "home.devices", Why: err.Error()})
			}
		}
	}
	zigbee.Attach(b, opts)
	s := &source{name: "mqtt", explain: error.Error, serve: func(ctx context.Context, stages bus.Stages) error {
		return b.Serve(ctx, broker, "peep-"+p.host.Device.Name+"-home", stages)
	}}
	s.bridges = []string{opts.Source, "tasmota", "discovery", "config"}
	if broker.Explain != nil {
		s.explain = broker.Explain
	}
	if p.config.Birth && broker.Discovery != "" {
		s.greet = birth(b, opts.Birth)
	}
	return s
}

// birth is for devices that retain no config, and send it only when Home Assistant seems to start.
func birth(b *bus.Bus, topic string) func(context.Context) {
	settled := make(chan struct{})
	b.OnSettled(sync.OnceFunc(func() { close(settled) }))
	return func(ctx context.Context) {
		if closed(ctx, settled) {
			_ = b.Publish(ctx, topic, "online") // never again, since a broker may answer it by hanging up
		}
	}
}

func (p *plugin) serverSource() *source {
	address, _ := hass.Address(p.config.Assistant.URL) // checked in Setup
	server := &hass.Server{House: p.house, URL: address, Token: p.config.Assistant.Token}
	return &source{name: hass.Source, bridges: []string{hass.Source}, vital: true, explain: server.Explain, serve: func(ctx context.Context, stages bus.Stages) error {
		return server.Serve(ctx, func() { stages.Settled(); stages.Answered() })
	}}
}
