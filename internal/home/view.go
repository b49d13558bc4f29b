package home

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/peep/internal/order"
)

// Lesson is what people have said about a device. It outweighs what bridges say.
type Lesson struct {
	Room    string   `json:"room,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
	Hidden  *bool    `json:"hidden,omitempty"`
}

// Lessons is all that people have said about a house.
type Lessons struct {
	Devices map[string]Lesson `json:"devices,omitempty"` // by id
	Rooms   []Place           `json:"rooms,omitempty"`

	// Hide and Confirm pick devices by id or name. They come from the config.
	Hide, Confirm func(*Device) bool `json:"-"`
}

// Teach replaces the lessons. The caller must not change them afterwards.
func (h *House) Teach(l Lessons) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lessons = l
	h.rearrange()
}

// view is the house as people see it: merged, taught and in order.
type view struct {
	entries       []*entry
	rooms, floors places
}

// places finds a place by its folded name or alias.
type places map[string]*Place

func (ps places) add(p Place) *Place {
	key := Fold(p.Name)
	if key == "" {
		return &Place{}
	}
	if ps[key] == nil {
		ps[key] = &Place{Name: Tidy(p.Name)}
	}
	known := ps[key]
	known.Floor = cmp.Or(p.Floor, known.Floor)
	for _, alias := range p.Aliases {
		if ps[Fold(alias)] == nil && Fold(alias) != "" {
			ps[Fold(alias)], known.Aliases = known, append(known.Aliases, Tidy(alias))
		}
	}
	return known
}

func (ps places) list() (list []Place) {
	for _, key := range slices.Sorted(maps.Keys(ps)) {
		if Fold(ps[key].Name) == key {
			list = append(list, *ps[key])
		}
	}
	return list
}

// key gives the folded name of the place that goes by that name or alias.
func (ps places) key(name string) string {
	if p := ps[Fold(name)]; p != nil {
		return Fold(p.Name)
	}
	return cmp.Or(Fold(name), name)
}

// look gives the view, which it makes anew after a change. It needs the lock.
func (h *House) look() *view {
	if h.view != nil {
		return h.view
	}
	v := &view{rooms: places{}, floors: places{}}
	for _, floor := range h.floors {
		v.floors.add(floor)
	}
	for _, room := range slices.Concat(h.rooms, h.lessons.Rooms) {
		v.rooms.add(room)
	}
	all := slices.SortedFunc(maps.Values(h.entries), func(a, b *entry) int { return cmp.Compare(a.found.ID, b.found.ID) })
	for _, e := range all {
		d := e.found
		d.State, d.Seen, d.Offline = e.device.State, e.device.Seen, e.device.Offline
		e.device, e.twin = &d, nil
	}
	merge(all)
	for _, e := range all { // a twin's lessons first, so that those of the device that is shown prevail
		if e.twin != nil && same(e.device, e.twin.device) {
			h.lessons.Devices[e.found.ID].apply(e.twin.device)
		}
	}
	for _, e := range all {
		if e.twin == nil {
			h.lessons.Devices[e.found.ID].apply(e.device)
			v.rooms.add(Place{Name: e.device.Room})
			v.entries = append(v.entries, e)
		}
	}
	guesses := v.guesses()
	for _, e := range v.entries {
		v.place(e, guesses)
	}
	for _, e := range all {
		if shown := cmp.Or(e.twin, e).device; e.twin == nil || same(e.device, shown) {
			shown.Hidden = shown.Hidden || h.lessons.Hide != nil && h.lessons.Hide(e.device)
			shown.Confirm = shown.Confirm || h.lessons.Confirm != nil && h.lessons.Confirm(e.device)
		}
	}
	for _, room := range v.rooms {
		v.floors.add(Place{Name: room.Floor})
	}
	order.By(v.entries, func(a, b *entry) int { return cmp.Compare(a.names[0], b.names[0]) })
	h.view = v
	return v
}

func (l Lesson) apply(d *Device) {
	if l.Room != "" {
		d.Room, d.Floor = l.Room, ""
	}
	d.Aliases = slices.Concat(d.Aliases, l.Aliases)
	if l.Hidden != nil {
		d.Hidden = *l.Hidden
	}
}

// guesses are the rooms that a name may start with, by their folded names.
func (v *view) guesses() map[string]string {
	rooms := map[string]string{}
	for room := range strings.SplitSeq(usualRooms, ",") {
		rooms[Fold(room)] = room
	}
	for key, room := range v.rooms {
		rooms[key] = room.Name
	}
	for _, key := range slices.Collect(maps.Keys(rooms)) { // livingroom/window
		joined := strings.ReplaceAll(key, " ", "")
		rooms[joined] = cmp.Or(rooms[joined], rooms[key])
	}
	return rooms
}

// place settles a device's room, floor and names.
func (v *view) place(e *entry, guesses map[string]string) {
	d := e.device
	e.names = []string{Fold(d.Name)}
	if d.Room == "" && d.Roomless {
		d.Room = roomIn(e.names[0], guesses)
	}
	room := v.rooms.add(Place{Name: d.Room})
	room.Floor = cmp.Or(room.Floor, d.Floor)
	d.Room, d.Floor = room.Name, v.floors.add(Place{Name: room.Floor}).Name
	e.room, e.floor = Fold(d.Room), Fold(d.Floor)
	aliases := d.Aliases
	d.Aliases = nil
	for _, alias := range aliases {
		if key := Fold(alias); key != "" && !slices.Contains(e.names, key) {
			e.names, d.Aliases = append(e.names, key), append(d.Aliases, Tidy(alias))
		}
	}
}
