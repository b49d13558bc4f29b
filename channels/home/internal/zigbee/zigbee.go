// Package zigbee is the bridge to Zigbee2MQTT, 1.x and 2.x.
package zigbee

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

const (
	mostBridges = 16

	// A bridge repeats the state that it has cached, and does not mark it: as it
	// starts, when it is asked, and half a minute after Home Assistant's birth.
	replay     = 5 * time.Second
	afterBirth = 29 * time.Second
)

// Options say where the bridges are.
type Options struct {
	Source string   // of its devices
	Bases  []string // base topics, besides those of one level, which are found by themselves
	Birth  string   // the topic of Home Assistant's
	Now    func() time.Time
}

// bridge is one Zigbee2MQTT.
type bridge struct {
	*Options
	bus     *bus.Bus
	base    string
	offline bool
	started time.Time
	birth   *time.Time

	devices, groups map[string]*node // by id
	groupList       []group
	complaints      map[string][]string // the keys of the problems of each list
}

// node is a device or a group: one topic, and the house's devices behind it.
type node struct {
	*bridge
	name    string
	model   *model
	ids     []string // of its parts, and then of its scenes
	away    bool
	heard   int // the stay in which it last reported
	last    time.Time
	asked   time.Time
	unwatch []func()
}

// Attach follows every Zigbee2MQTT on the bus.
func Attach(b *bus.Bus, opts Options) {
	var birth time.Time
	bridges := map[string]*bridge{}
	follow := func(base string) {
		if bridges[base] != nil || len(bridges) >= mostBridges {
			return
		}
		z := &bridge{Options: &opts, bus: b, base: base, birth: &birth, complaints: map[string][]string{}}
		bridges[base] = z
		b.Handle(base+"/bridge/state", z.onState)
		b.Stream(base+"/bridge/devices", z.onDevices)
		b.Handle(base+"/bridge/groups", z.onGroups)
		b.OnSettled(func() { z.each((*node).ask) })
	}
	for _, base := range append(opts.Bases, "zigbee2mqtt") {
		follow(base)
	}
	b.Handle("+/bridge/state", func(m bus.Message) { follow(strings.TrimSuffix(m.Topic, "/bridge/state")) })
	b.Handle(opts.Birth, func(m bus.Message) {
		if m.Origin == home.Live && string(m.Payload) == "online" {
			birth = opts.Now()
		}
	})
}

func (z *bridge) each(do func(*node)) {
	for _, nodes := range []map[string]*node{z.devices, z.groups} {
		for _, n := range nodes {
			do(n)
		}
	}
}

// online reads "online" or {"state":"online"}.
func online(payload []byte) any {
	report := struct{ State string }{string(payload)}
	_ = json.Unmarshal(payload, &report) // what is no JSON is the bare word
	return scale.Either(report.State, "online", "offline")
}

func (z *bridge) onState(m bus.Message) {
	up := online(m.Payload)
	if up == nil {
		return
	}
	back := z.offline && up == true
	z.offline = up == false
	if m.Origin == home.Live {
		z.started = z.Now()
	}
	z.each(func(n *node) {
		n.tellAvailability(m.Origin)
		if back {
			n.ask()
		}
	})
}

func (n *node) tellAvailability(origin home.Origin) {
	for _, id := range n.ids {
		n.bus.House.SetOnline(id, !n.away && !n.offline, origin)
	}
}

func (n *node) topic() string { return n.base + "/" + n.name }

func (n *node) watch() {
	n.unwatch = []func(){
		n.bus.Handle(n.topic(), n.onReport),
		n.bus.Handle(n.topic()+"/availability", func(m bus.Message) {
			n.away = online(m.Payload) == false
			n.tellAvailability(m.Origin)
		}),
	}
	n.ask()
}

// ask gets the state of a device that is awake, since a bridge retains none by default.
func (n *node) ask() {
	n.bus.Ask(func() (topic, payload string) {
		wanted := map[string]string{}
		for _, p := range n.model.parts {
			for _, q := range p.points {
				if q.gettable && p.kind != home.Sensor && p.kind != home.Button && !q.Diagnostic { // the answer has the rest, from the cache
					wanted[q.property] = ""
					break
				}
			}
		}
		if len(wanted) == 0 || n.unwatch == nil || n.away || n.offline || n.heard == n.bus.Stay() || n.Now().Sub(n.asked) < time.Second {
			return "", ""
		}
		n.asked = n.Now()
		request, _ := json.Marshal(wanted) // of strings alone
		return n.topic() + "/get", string(request)
	})
}

// replayed reports whether a message that comes now is likely to be from the bridge's cache.
func (n *node) replayed(now time.Time) bool {
	firstAfter := func(t time.Time) bool { return !now.Before(t) && now.Sub(t) < replay && !n.last.After(t) }
	return n.offline || firstAfter(n.started) || n.heard != n.bus.Stay() && (firstAfter(n.asked) || firstAfter(n.birth.Add(afterBirth)))
}

func (n *node) onReport(m bus.Message) {
	var whole map[string]any
	if json.Unmarshal(m.Payload, &whole) != nil {
		if len(m.Payload) > 0 { // which only clears the topic, after a rename
			n.bus.House.Complain("state "+m.Topic, home.Problem{Source: n.Source, What: n.name, Why: "it has sent a state that is no JSON object"})
		}
		return
	}
	now, origin := n.Now(), m.Origin
	if origin == home.Live && n.replayed(now) {
		origin = home.Replayed
	}
	n.heard = n.bus.Stay()
	if m.Origin == home.Live {
		n.last = now.Add(1) // after a start in the same tick
	}
	for i, p := range n.model.parts {
		values, events := make(home.State, len(whole)), home.State{}
		for _, q := range p.points {
			switch v := q.read(whole[q.property], whole); {
			case v == nil || q.Unreported:
			case q.Type == home.Event: // never cached
				events[q.Name] = v
			default:
				values[q.Name] = v
			}
		}
		n.bus.House.Report(n.ids[i], values, origin)
		n.bus.House.Report(n.ids[i], events, m.Origin)
	}
}

// describe gives a node's devices, and notes their ids.
func (n *node) describe(d home.Device, scenes []scene) (devices []home.Device) {
	d.Name, d.Source, d.Rank, d.Roomless = n.name, n.Source, home.Native, true
	b, topic := n.bus, n.topic()+"/set"
	send := func(ctx context.Context, command map[string]any) error {
		payload, err := json.Marshal(command)
		if err != nil {
			return err
		}
		return b.Publish(ctx, topic, string(payload))
	}
	for i, p := range n.model.parts {
		one := d
		one.Kind, one.Class, one.Part, one.Capabilities = p.kind, classOf(p, n.name), p.endpoint, p.capabilities
		one.Hidden = d.Hidden || len(p.capabilities) == 0 || p.capabilities[0].Diagnostic
		if len(n.model.parts) > 1 && (i > 0 || p.endpoint != "") {
			suffix := cmp.Or(p.endpoint, string(p.kind))
			if n.model.find("", p.endpoint) != p && p.endpoint != "" {
				suffix += " " + string(p.kind)
			}
			one.ID, one.Name, one.Aliases = d.ID+"/"+scale.Key(suffix), n.name+" "+suffix, []string{n.name}
		}
		one.Send = func(ctx context.Context, want home.State) error { return send(ctx, p.command(want)) }
		devices = append(devices, one)
	}
	for _, s := range scenes {
		devices = append(devices, home.Device{
			ID: fmt.Sprint(d.ID, "/scene/", s.ID), Name: n.name + " " + s.Name, Aliases: []string{s.Name}, Kind: home.Scene,
			Source: n.Source, Roomless: true, Hidden: d.Hidden, Capabilities: []home.Capability{home.Press(home.Activate)},
			Members: []string{devices[0].ID},
			Send:    func(ctx context.Context, _ home.State) error { return send(ctx, map[string]any{"scene_recall": s.ID}) },
		})
	}
	n.ids = nil
	for _, one := range devices {
		n.ids = append(n.ids, one.ID)
	}
	return devices
}

func (p *part) command(want home.State) map[string]any {
	command := map[string]any{}
	for _, q := range p.points {
		if v, ok := want[q.Name]; ok && q.Settable {
			command[q.property] = q.write(v)
		}
	}
	return command
}

// classOf reads from a name what a model cannot know, such as whether a contact is on a door or a window.
func classOf(p *part, name string) string {
	var classes string
	switch {
	case p.class == "opening":
		classes = "window door"
	case p.kind == home.Cover && p.class != "garage":
		classes = "blind curtain shutter shade gate garage"
	}
	for class := range strings.FieldsSeq(classes) {
		if words := home.Fold(name); listed(words, class) || listed(words, class+"s") {
			return class
		}
	}
	return p.class
}
