package home

import (
	"maps"
	"math"
	"slices"
	"time"

	"example.com/peep/agent"
)

// Origin says how a value came to be known. Only a Live one has just happened.
type Origin string

// The origins.
const (
	Live     Origin = "live"
	Retained Origin = "retained" // kept by the broker
	Replayed Origin = "replayed" // repeated by a bridge that starts, or read after a reconnect
	First    Origin = "first"    // live, but with no earlier value to differ from
)

// Available is the Capability of a Change that tells of a device going offline (false) or coming back.
const Available = "available"

// Change is a new value. With no Device it only says that [House.Version] has grown, or that a link went down or up.
type Change struct {
	Device     *Device // as it is now
	Capability string
	Old, New   any // Old is nil for a first value and for an Event
	Origin     Origin
	Cause      *agent.Call // the call that asked for it, if peep did
	At         time.Time
}

// Report takes in what a device says. Values that fit no capability are dropped. It does not keep the map.
func (h *House) Report(id string, values State, origin Origin) {
	h.mu.Lock()
	defer h.mu.Unlock()
	e := h.entries[id]
	if e == nil || len(values) == 0 {
		return
	}
	if origin == Live {
		h.look() // rules act on these, and go by rooms and names
	}
	was, d := e.device, *e.device
	d.Seen = h.now()
	e.requests = slices.DeleteFunc(e.requests, func(r *request) bool { return r.over(d.Seen) })
	var changes []Change
	for _, c := range d.Capabilities {
		v, ok := c.fit(values[c.Name])
		if !ok || v == was.State[c.Name] {
			continue
		}
		change := Change{&d, c.Name, was.State[c.Name], v, origin, e.cause(c.Name, v), d.Seen}
		if change.Old == nil && origin == Live && c.Type != Event {
			change.Origin = First
		}
		changes = append(changes, change)
	}
	if len(changes) > 0 {
		d.State = maps.Clone(d.State)
	}
	for _, change := range changes {
		if d.Capability(change.Capability).Type != Event {
			d.State = with(d.State, change.Capability, change.New)
		}
	}
	e.device = &d
	if origin != Retained {
		for _, r := range e.requests {
			r.hear(&d, values)
		}
	}
	if e.twin == nil {
		for _, change := range changes {
			h.changes.Send(change)
		}
	}
}

// fit holds a reported value to its capability's type, and to a size.
func (c *Capability) fit(v any) (_ any, ok bool) {
	switch value := v.(type) {
	case bool:
		return v, c.Type == Bool
	case float64:
		return v, c.Type == Number && !math.IsNaN(value) && !math.IsInf(value, 0)
	case string:
		return Tidy(value), c.Type != Bool && c.Type != Number && c.Type != Trigger && (value != "" || c.Type == Text)
	}
	return nil, false
}

// SetOnline says whether a device can be reached.
func (h *House) SetOnline(id string, online bool, origin Origin) {
	h.mu.Lock()
	defer h.mu.Unlock()
	e := h.entries[id]
	if e == nil || e.device.Offline != online {
		return
	}
	if origin == Live {
		h.look()
	}
	d := *e.device
	d.Offline, e.device = !online, &d
	if e.twin == nil {
		h.changes.Send(Change{Device: &d, Capability: Available, Old: !online, New: online, Origin: origin, At: h.now()})
	}
}

// SetHeard says whether the link to some sources is up. Their devices stay as they were last reported.
func (h *House) SetHeard(heard bool, sources ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, source := range sources {
		if h.unheard[source] == heard {
			h.unheard = with(h.unheard, source, !heard)
			h.changes.Send(Change{})
		}
	}
}

// Heard reports whether the links to all sources are up, so that no device is yet to be found.
func (h *House) Heard() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, unheard := range h.unheard {
		if unheard {
			return false
		}
	}
	return true
}

// Stale reports whether a device may have changed unseen, as it is offline or the link to its source is down.
func (h *House) Stale(d *Device) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return d.Offline || h.unheard[d.Source]
}
