package home

import (
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimits(t *testing.T) {
	var h House
	devices := make([]Device, MostDevices)
	for i := range devices {
		devices[i].ID = fmt.Sprint(i)
	}
	devices[0].Capabilities = make([]Capability, mostCapabilities+1)
	h.Put(devices...)
	rig.Equal(t, h.Problems(), nil)
	h.Put(Device{ID: "more"})
	rig.Equal(t, len(h.Find(Query{})), MostDevices)
	rig.Equal(t, h.Problems()[0].Why, "it has 20000 devices, which is the limit: the rest are left out")
	rig.Equal(t, len(h.Device("0").Capabilities), mostCapabilities)
}

func TestTheLimitOfAName(t *testing.T) {
	var h House
	name := strings.Repeat("é", mostName/2)
	h.Put(Device{ID: "a", Name: name}, Device{ID: "b", Name: name + "x"})
	rig.Equal(t, []string{h.Device("a").Name, h.Device("b").Name}, []string{name, name + "…"})
}
