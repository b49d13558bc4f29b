package bus

import (
	"hash/maphash"

	"example.com/peep/internal/home"
)

// Config is the description of some devices on one topic, and all that was set up for it.
type Config struct {
	Topic string

	bus      *Bus
	source   string
	sum      uint64
	retained bool
	seen     int // the stay in which it last came
	ids      []string
	undo     []func()
	faults   string
}

// Configs follows topics that each describe some devices. A new payload
// replaces what the last one set up, and an empty one removes it.
func (b *Bus) Configs(source string, filters []string, setUp func(*Config, []byte)) {
	known, owners, seed := map[string]*Config{}, map[string]*Config{}, maphash.MakeSeed()
	replace := func(old, c *Config) {
		for _, id := range c.ids {
			owners[id] = c
		}
		for _, undo := range old.undo {
			undo()
		}
		for _, id := range old.ids {
			if owners[id] == old { // else it has moved to another topic
				delete(owners, id)
				b.House.Remove(id)
			}
		}
		b.House.Complain(old.Topic, home.Problem{Source: source, What: old.Topic, Why: c.faults})
	}
	handle := func(m Message) {
		c := &Config{Topic: m.Topic, bus: b, source: source, sum: maphash.Bytes(seed, m.Payload), retained: m.Origin == home.Retained, seen: b.stay}
		old := known[m.Topic]
		switch {
		case old != nil && old.sum == c.sum:
			old.seen = b.stay
			return
		case old == nil && len(known) >= 2*home.MostDevices:
			b.House.Complain(source+" full", home.Problem{Source: source, What: m.Topic, Why: "there are too many topics like it: clear the old ones"})
			return
		case old == nil:
			old = &Config{Topic: m.Topic}
		}
		delete(known, m.Topic)
		if len(m.Payload) > 0 {
			known[m.Topic] = c
			setUp(c, m.Payload)
		}
		replace(old, c)
	}
	for _, filter := range filters {
		b.Handle(filter, handle)
	}
	b.OnSettled(func() { // what was cleared while peep was away goes, unless the broker has lost it all
		kept := false
		for _, c := range known {
			kept = kept || c.retained && c.seen == b.stay && c.ids != nil
		}
		for topic, c := range known {
			if kept && c.retained && c.seen != b.stay {
				delete(known, topic)
				replace(c, &Config{})
			}
		}
	})
}

// Fixed makes a Config that no topic brings, and so lasts.
func (b *Bus) Fixed(source string) *Config { return &Config{bus: b, source: source} }

// Put adds a device to the house, for as long as the config has it.
func (c *Config) Put(d home.Device) {
	d.Source = c.source
	if len(c.ids) == 0 || c.ids[len(c.ids)-1] != d.ID {
		c.ids = append(c.ids, d.ID)
	}
	c.bus.House.Put(d)
}

// Handle subscribes for as long as the config stands.
func (c *Config) Handle(filter string, run func(Message)) error {
	c.Defer(c.bus.Handle(filter, run))
	return CheckFilter(filter)
}

// Defer calls undo when the config no longer stands.
func (c *Config) Defer(undo func()) { c.undo = append(c.undo, undo) }

// Complain notes something of it that was not understood.
func (c *Config) Complain(err error) {
	if err != nil && c.faults == "" {
		c.faults = err.Error()
	} else if err != nil && len(c.faults) < 1000 {
		c.faults += "; " + err.Error()
	}
}

// Faults are those noted so far.
func (c *Config) Faults() string { return c.faults }
