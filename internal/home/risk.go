package home

import (
	"fmt"
	"slices"
)

// Risk says what a setting would do that needs a yes, or "" if nothing. A group or scene risks what its members do.
func (h *House) Risk(d *Device, want State) string {
	if !h.risky(d, want, map[string]bool{}) {
		return ""
	}
	switch {
	case len(want) > 1:
	case want[Locked] == false:
		return fmt.Sprintf("unlock %q", d.Name)
	case want[Open] == true:
		return fmt.Sprintf("open %q", d.Name)
	case want[Activate] == true:
		return fmt.Sprintf("activate %q", d.Name)
	}
	return fmt.Sprintf("set %q to %s", d.Name, d.Say(want))
}

func (h *House) risky(d *Device, want State, seen map[string]bool) bool {
	seen[d.ID] = true
	if d.Confirm || d.guardsTheHouse() && !d.secures(want) {
		return true
	}
	return slices.ContainsFunc(d.Members, func(id string) bool {
		member := h.Device(id)
		return member != nil && !seen[member.ID] && h.risky(member, want, seen)
	})
}

// secures reports whether a setting only shuts. Any pulse of an opener's relay may open, but "off" is none.
func (d *Device) secures(want State) bool {
	for name, v := range want {
		if shut, ok := (State{Locked: true, Open: false, Position: 0.0, Stop: true, On: false})[name]; !ok || v != shut {
			return false
		}
	}
	return true
}
