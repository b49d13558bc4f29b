package zigbee

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strings"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/internal/home"
)

const mostEntry = 1 << 20 // bytes of one device in the list; the largest known model has 70 KB

var errLongEntry = fmt.Errorf("an entry has over %d bytes", mostEntry)

type scene struct {
	ID   int
	Name string
}

type entry struct {
	Address    string `json:"ieee_address"`
	Name       string `json:"friendly_name"`
	Type       string
	Disabled   bool
	Endpoints  map[string]struct{ Scenes []scene }
	Definition *struct {
		Model, Vendor, Description string
		Exposes                    []json.RawMessage
	}
}

// reading is one pass over the list of devices or of groups.
type reading struct {
	*bridge
	list     string
	old, new map[string]*node
	devices  []home.Device
}

func (z *bridge) read(list string, old map[string]*node) *reading {
	for _, key := range z.complaints[list] {
		z.bus.House.Complain(key, home.Problem{})
	}
	z.complaints[list] = nil
	return &reading{bridge: z, list: list, old: old, new: map[string]*node{}}
}

func (r *reading) complain(what, why string) {
	if n := len(r.complaints[r.list]); n < 200 {
		key := fmt.Sprint(r.base, "/", r.list, n)
		r.complaints[r.list] = append(r.complaints[r.list], key)
		r.bus.House.Complain(key, home.Problem{Source: r.Source, What: cmp.Or(what, r.base+"/bridge/"+r.list), Why: why})
	}
}

// add keeps a device's id, and with it what was taught, through a rename.
func (r *reading) add(name string, m *model, d home.Device, scenes []scene) {
	n := &node{bridge: r.bridge, name: name, model: m}
	if err := bus.CheckTopic(n.topic() + "/availability"); err != nil || name == "" || r.new[d.ID] != nil {
		r.complain(name, cmp.Or(err, errors.New("it has no name, or is listed twice")).Error())
		return
	}
	r.new[d.ID], r.devices = n, append(r.devices, n.describe(d, scenes)...)
}

// finish takes out what the list no longer has, if it was read to its end.
func (r *reading) finish(whole bool) map[string]*node {
	var gone []string
	for id, old := range r.old {
		n := r.new[id]
		if n == nil && !whole {
			r.new[id] = old
			continue
		}
		gone = append(gone, slices.DeleteFunc(old.ids, func(id string) bool { return n != nil && slices.Contains(n.ids, id) })...)
		if n != nil && n.name == old.name {
			old.model, old.ids, r.new[id] = n.model, n.ids, old
			continue
		}
		for _, unwatch := range old.unwatch {
			unwatch()
		}
		old.unwatch = nil
	}
	r.bus.House.Remove(gone...)
	r.bus.House.Put(r.devices...)
	for _, n := range r.new {
		if n.unwatch == nil {
			n.watch()
		}
		n.tellAvailability(home.Retained)
	}
	return r.new
}

// onDevices holds one entry at a time: the list of a large house has megabytes.
func (z *bridge) onDevices(m bus.Message) {
	r, budget := z.read("devices", z.devices), &io.LimitedReader{R: m.Body, N: mostEntry}
	in, models, seed := json.NewDecoder(budget), map[uint64]*model{}, maphash.MakeSeed()
	start, err := in.Token()
	switch {
	case errors.Is(err, io.EOF) && budget.N == mostEntry: // the topic was cleared
		err = nil
	case start != json.Delim('['):
		err = errors.New("it is no JSON list")
	default:
		for err == nil && in.More() && len(r.new) < home.MostDevices {
			var e entry
			budget.N = mostEntry
			from := in.InputOffset()
			if err = in.Decode(&e); in.InputOffset()-from > mostEntry { // with what had been read ahead
				err = errLongEntry
			} else if errors.As(err, new(*json.UnmarshalTypeError)) { // the rest of it was read
				r.complain(cmp.Or(e.Name, e.Address), fmt.Sprintf("its entry is malformed (%v)", err))
				err = nil
			}
			if err == nil {
				r.addDevice(e, models, seed)
			}
		}
		if err == nil {
			_, err = in.Token()
		}
	}
	if err != nil && budget.N == 0 {
		err = errLongEntry
	}
	if err != nil {
		r.complain("", fmt.Sprintf("the list was read only as far as its first %d devices: %v", len(r.new), err))
	}
	z.devices = r.finish(err == nil)
	z.makeGroups()
}

func (r *reading) addDevice(e entry, models map[uint64]*model, seed maphash.Seed) {
	switch {
	case e.Type == "Coordinator":
		return
	case e.Address == "":
		r.complain(e.Name, "it has no ieee_address")
		return
	case e.Definition == nil:
		r.complain(cmp.Or(e.Name, e.Address), "it has no definition: Zigbee2MQTT does not support it, or has not finished its interview")
		return
	}
	var hash maphash.Hash
	hash.SetSeed(seed)
	hash.WriteString(e.Definition.Description)
	for _, raw := range e.Definition.Exposes {
		hash.Write(raw)
	}
	m := models[hash.Sum64()]
	if m == nil {
		m = compile(e.Definition.Description, e.Definition.Exposes)
		models[hash.Sum64()] = m
	}
	if m.faults != nil {
		r.complain(e.Name, strings.Join(m.faults, "; "))
	}
	var scenes []scene
	for _, endpoint := range e.Endpoints {
		scenes = append(scenes, endpoint.Scenes...)
	}
	d := home.Device{ID: deviceID(e.Address), Hardware: strings.ToLower(e.Address), Model: e.Definition.Vendor + " " + e.Definition.Model, Hidden: e.Disabled}
	r.add(cmp.Or(e.Name, e.Address), m, d, scenes)
}

func deviceID(address string) string { return "zigbee:" + home.Tidy(address) }
