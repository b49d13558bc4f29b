// Package tasmota is the bridge to boards that announce themselves by Tasmota's own discovery.
package tasmota

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

const answerTime = 5 * time.Second

// config is what a board announces.
type config struct {
	MAC       string
	Name      string         `json:"dn"`
	Names     []string       `json:"fn"`
	Model     string         `json:"md"`
	Host      string         `json:"hn"`
	Topic     string         `json:"t"`
	FullTopic string         `json:"ft"`
	Prefixes  [3]string      `json:"tp"` // command, answer, telemetry
	Words     [2]string      `json:"state"`
	Offline   string         `json:"ofln"`
	Relays    []int          `json:"rl"`
	Light     int            `json:"lt_st"`
	Linked    int            `json:"lk"`
	Tuya      int            `json:"ty"`
	Sleeps    int            `json:"dslp"`
	Fan       int            `json:"if"`
	Shutters  []int          `json:"sho"`
	Buttons   []int          `json:"btn"`
	Switches  []int          `json:"swc"`
	Options   map[string]int `json:"so"`
}

// report is a message of a board's, by its keys in lower case.
type report map[string]any

// point ties a capability to a board's reports and commands.
type point struct {
	home.Capability
	read  func(report) any
	write func(any) (command, payload string)
}

type part struct {
	id     string
	points []point
}

type board struct {
	config
	bus     *bus.Bus
	setup   *bus.Config
	parts   []part
	sensors []home.Capability
	away    bool
	heard   int // the stay in which it last told its state
	asked   time.Time
}

// Attach follows every board on the bus.
func Attach(b *bus.Bus) {
	boards := map[*board]bool{}
	b.Configs("tasmota", []string{"tasmota/discovery/+/config"}, func(c *bus.Config, payload []byte) {
		t := &board{bus: b, setup: c, config: config{
			FullTopic: "%prefix%/%topic%/", Prefixes: [3]string{"cmnd", "stat", "tele"}, Words: [2]string{"OFF", "ON"}, Offline: "Offline", Linked: 1,
		}}
		if err := t.start(payload); err != nil {
			c.Complain(err)
			return
		}
		boards[t] = true
		c.Defer(func() { delete(boards, t) })
	})
	b.OnSettled(func() {
		for t := range boards {
			t.ask()
		}
	})
}

func (t *board) start(payload []byte) error {
	if err := json.Unmarshal(payload, &t.config); err != nil {
		return fmt.Errorf("it is malformed (%w)", err)
	}
	if len(t.MAC) != 12 || t.Topic == "" || max(len(t.Relays), len(t.Buttons), len(t.Switches)) > 64 {
		return errors.New("it lacks a mac or a topic, or has over 64 relays, buttons or switches")
	}
	if err := cmp.Or(bus.CheckTopic(t.topic(0)+"Power"), bus.CheckTopic(t.topic(1)+"RESULT"), bus.CheckTopic(t.topic(2)+"STATE")); err != nil {
		return err
	}
	t.Name = cmp.Or(t.Name, t.Topic)
	t.addRelays()
	t.addInputs()
	t.ask()
	return errors.Join(t.setup.Handle(t.topic(1)+"+", t.onMessage), t.setup.Handle(t.topic(2)+"+", t.onMessage),
		t.setup.Handle(strings.TrimSuffix(t.setup.Topic, "config")+"sensors", t.onMessage))
}

func (t *board) topic(prefix int) string {
	full := strings.NewReplacer("%prefix%", t.Prefixes[prefix], "%topic%", t.Topic, "%hostname%", t.Host, "%id%", t.MAC[6:]).Replace(t.FullTopic)
	return strings.TrimSuffix(full, "/") + "/"
}

// ask gets the state, which a board otherwise tells every five minutes.
func (t *board) ask() {
	if time.Since(t.asked) < time.Second {
		return
	}
	t.asked = time.Now()
	for _, query := range [][2]string{{"STATE", ""}, {"STATUS", "10"}} {
		t.bus.Ask(func() (topic, payload string) {
			if t.away {
				return "", ""
			}
			t.asked = time.Now()
			return t.topic(0) + query[0], query[1]
		})
	}
}

func (t *board) device(key string) home.Device {
	return home.Device{
		ID: "tasmota:" + t.MAC + "/" + scale.Key(key), Part: key, Model: t.Model, Hardware: strings.ToLower(t.MAC), Rank: home.Native, Roomless: true,
	}
}

func (t *board) add(d home.Device, points ...point) {
	for _, p := range points {
		d.Capabilities = append(d.Capabilities, p.Capability)
	}
	b, topic := t.bus, t.topic(0)
	levelsSwitchOn := t.Options["20"] == 0 || d.Kind != home.Light
	d.Send = func(ctx context.Context, want home.State) error {
		for _, p := range points {
			if v, ok := want[p.Name]; ok && (p.Name != home.On || v == false || len(want) == 1 || !levelsSwitchOn) {
				command, payload := p.write(v)
				if err := b.Publish(ctx, topic+command, payload); err != nil {
					return err
				}
			}
		}
		return nil
	}
	t.parts = append(t.parts, part{d.ID, points})
	t.setup.Put(d)
}

// onWill follows a board's coming and going.
func (t *board) onWill(m bus.Message) {
	wasAway := t.away
	t.away = string(m.Payload) == t.Offline && t.Sleeps == 0 // one in deep sleep is well
	if wasAway && !t.away {
		t.asked = time.Time{}
		t.ask()
	}
	for _, p := range t.parts {
		t.bus.House.SetOnline(p.id, !t.away, m.Origin)
	}
}

func (t *board) onMessage(m bus.Message) {
	last := strings.ToLower(m.Topic[strings.LastIndexByte(m.Topic, '/')+1:])
	if last == "lwt" {
		t.onWill(m)
		return
	}
	var whole map[string]any
	if json.Unmarshal(m.Payload, &whole) != nil {
		if !strings.HasPrefix(last, "power") || t.topic(0) == t.topic(1) { // or a command would pass for its own answer
			return
		}
		whole = map[string]any{last: string(m.Payload)}
	}
	origin := m.Origin
	for _, wrapper := range []string{"sn", "StatusSNS", "StatusSTS"} {
		if inner, ok := whole[wrapper].(map[string]any); ok {
			whole, last = inner, scale.Pick(wrapper == "StatusSTS", "state", "sensor")
			if origin == home.Live {
				origin = home.Replayed
			}
		}
	}
	r := report{}
	for key, v := range whole {
		r[strings.ToLower(key)] = v
	}
	if r["uptime"] != nil && origin == home.Live && t.heard != t.bus.Stay() && time.Since(t.asked) < answerTime {
		origin, t.heard = home.Replayed, t.bus.Stay()
	}
	if last == "sensor" {
		t.sense(whole, origin)
	}
	for _, p := range t.parts {
		values := home.State{}
		for _, q := range p.points {
			if v := q.read(r); v != nil {
				values[q.Name] = v
			}
		}
		t.bus.House.Report(p.id, values, origin)
	}
}
