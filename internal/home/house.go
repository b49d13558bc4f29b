package home

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/order"
)

// The limits of a house.
const (
	MostDevices      = 20000
	mostCapabilities = 512 // of a device
	mostProblems     = 500
)

// House holds the devices. Its zero value is an empty one, and it is safe for concurrent use.
type House struct {
	Now      func() time.Time // default time.Now
	Patience time.Duration    // how long a device has to answer; default 4 s

	changes fanout.Stream[Change]

	mu       sync.Mutex
	entries  map[string]*entry
	lessons  Lessons
	rooms    []Place // as a bridge knows them
	floors   []Place
	problems map[string]Problem
	unheard  map[string]bool // by source
	view     *view           // nil when it must be made anew
	version  uint64
}

type entry struct {
	found    Device  // as its bridge put it, but for the state
	device   *Device // the latest snapshot
	twin     *entry  // the one that stands for it
	names    []string
	room     string // folded, as are names
	floor    string
	requests []*request
}

// Of finds the peep's house. Whoever asks first makes it, so the order of plugins does not matter.
func Of(host *agent.Host) *House {
	agent.Provide(host, &House{Now: host.Now})
	house, _ := agent.Lookup[*House](host)
	return house
}

func (h *House) now() time.Time {
	if h.Now == nil {
		return time.Now()
	}
	return h.Now()
}

// Put adds devices, or replaces those with their ids. One with no State keeps what it had.
func (h *House) Put(devices ...Device) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, d := range devices {
		e := h.entries[d.ID]
		if e == nil && len(h.entries) >= MostDevices {
			h.complain("full", Problem{d.Source, "the house", fmt.Sprintf("it has %d devices, which is the limit: the rest are left out", MostDevices)})
			continue
		}
		if e == nil {
			e = &entry{}
			h.entries = with(h.entries, d.ID, e)
		} else if d.State == nil {
			d.State, d.Seen, d.Offline = maps.Clone(e.device.State), e.device.Seen, e.device.Offline
			maps.DeleteFunc(d.State, func(name string, _ any) bool { return d.Capability(name) == nil })
		}
		d.Name, d.Room, d.Floor, d.Model = cmp.Or(Tidy(d.Name), Tidy(d.ID)), Tidy(d.Room), Tidy(d.Floor), Tidy(d.Model)
		d.Capabilities = d.Capabilities[:min(len(d.Capabilities), mostCapabilities)]
		e.found, e.device = d, &d
		e.found.State = nil
	}
	h.rearrange()
}

func with[V any](m map[string]V, key string, v V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = v
	return m
}

// Remove takes devices out. What was taught about them stays, for when they come back.
func (h *House) Remove(ids ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, id := range ids {
		delete(h.entries, id)
	}
	if len(ids) > 0 {
		h.rearrange()
	}
}

// SetPlaces gives the rooms and floors that a bridge knows, with or without devices.
func (h *House) SetPlaces(rooms, floors []Place) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.rooms, h.floors = rooms, floors
	h.rearrange()
}

// rearrange is cheap, since a bridge calls it for every device as it connects.
func (h *House) rearrange() {
	h.view = nil
	h.version++
	h.changes.Send(Change{Origin: First, At: h.now()})
}

// Version grows whenever devices, names or places change, but not with state.
func (h *House) Version() uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.version
}

// Empty reports whether there is no house to speak of.
func (h *House) Empty() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.entries) == 0
}

// Subscribe returns the changes from now on, until ctx ends. A reader that is more than backlog behind loses the oldest.
func (h *House) Subscribe(ctx context.Context, backlog int) <-chan Change {
	return h.changes.Subscribe(ctx, backlog)
}

// Complain notes what was not understood, in place of the last problem with that key. The zero Problem clears it.
func (h *House) Complain(key string, p Problem) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.complain(key, p)
}

func (h *House) complain(key string, p Problem) {
	delete(h.problems, key)
	if p.Why != "" && len(h.problems) < mostProblems {
		h.problems = with(h.problems, key, Problem{p.Source, Tidy(p.What), tidy(p.Why, 4*mostName)})
	}
}

// Problems lists what was not understood.
func (h *House) Problems() []Problem {
	h.mu.Lock()
	defer h.mu.Unlock()
	list := slices.AppendSeq([]Problem{}, maps.Values(h.problems))
	order.By(list, func(a, b Problem) int { return cmp.Compare(a.Source+a.What+a.Why, b.Source+b.What+b.Why) })
	return list
}
