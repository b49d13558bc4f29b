package home

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/agent/trust"
	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

// furnished is a house of devices that obey, each given as "kind/room/name".
func furnished(t *testing.T, p *plugin, devices ...string) (*home.House, func(agent.Level, string) string) {
	host := agenttest.Host(t, trust.New(), slash.New(), p)
	for i, text := range devices {
		parts, id := strings.Split(text, "/"), fmt.Sprint("id", i)
		p.house.Put(home.Device{
			ID: id, Kind: home.Kind(parts[0]), Room: parts[1], Name: parts[2], State: home.State{home.On: false, "battery": 9.0},
			Capabilities: []home.Capability{home.Toggle(home.On), {Name: "battery", Type: home.Number, Diagnostic: true}},
			Send:         func(_ context.Context, want home.State) error { p.house.Report(id, want, home.Live); return nil },
		})
	}
	return p.house, func(level agent.Level, text string) string {
		return agenttest.Ask(t, host, agenttest.From("a", level, text))
	}
}

func lit(h *home.House) (ids []string) {
	for _, d := range h.Find(home.Query{Hidden: true}) {
		if d.State[home.On] == true {
			ids = append(ids, d.ID)
		}
	}
	return ids
}

func TestNoHouseNoToolsAndNoChannel(t *testing.T) {
	p := &plugin{}
	furnished(t, p)
	channels, _ := p.Channels()
	rig.Equal(t, len(p.Tools())+len(channels), 0)
}

func TestToolsStaySmallInALargeHouse(t *testing.T) {
	p, devices := &plugin{}, []string{}
	for i := range 2000 {
		devices = append(devices, fmt.Sprintf("light/Room %d/Lamp %d %s", i%300, i, strings.Repeat("long ", i%50)))
	}
	house, ask := furnished(t, p, devices...)
	size := 0
	for _, tool := range p.Tools() {
		schema, _ := json.Marshal(map[string]any{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters})
		size += len(schema)
	}
	if t.Log(size, "bytes of tools"); size > 1400 {
		t.Error("the tools are too large")
	}
	for _, text := range []string{"/home_find", "/home_find words=nothing", "/home_set devices=lamp to=on", "/home_set kind=lights to=on"} {
		if reply := ask(agent.Household, text); len(reply) > 3000 || !strings.Contains(reply, " more") && !strings.Contains(reply, "light 2000") {
			t.Errorf("%s gave %d bytes: %s", text, len(reply), reply)
		}
	}
	rig.Equal(t, len(lit(house)), 2000)
}

func TestAScopeNeverWidens(t *testing.T) {
	house, ask := furnished(t, &plugin{}, "light/Office/Lamp", "light/Hall/Lamp", "fan/Office/Air conditioner")
	for text, want := range map[string]string{
		"devices=lamp":               `"Lamp" id "id0" in "Office"`,
		"devices=air":                `There are: "Air conditioner"`,
		`devices=["id0","nothing"]`:  `no device is called "nothing"`,
		`devices=[""]`:               "empty",
		"room=Office":                `give "devices"`,
		"kind=light room=Cellar":     `Rooms: "Hall" 1, "Office" 2`,
		"devices=id0 room=Hall":      "no device",
		"kind=light floor=Mezzanine": "no such",
		"devices=id2 kind=light":     "no device",
	} {
		contains(t, ask(agent.Owner, "/home_set to=on "+text), "error", want)
	}
	rig.Equal(t, lit(house), nil)
	contains(t, ask(agent.Household, "/home_set to=on kind=Lights room=office"), `"Lamp" confirmed: on`)
	rig.Equal(t, lit(house), []string{"id0"})
}

func TestARelayThatIsCalledALightIsOne(t *testing.T) {
	house, ask := furnished(t, &plugin{}, "switch/Porch/Porch light 2", "switch/Porch/Light sensor power", "switch/Porch/Skylight", "switch/Porch/门灯")
	ask(agent.Household, "/home_set to=on kind=lights room=porch")
	rig.Equal(t, lit(house), []string{"id0", "id3"})
	rig.Equal(t, len(house.Find(home.Query{Kind: home.Light})), 2) // as a rule asks
	rig.Equal(t, len(house.Find(home.Query{Kind: home.Switch})), 4)
}

func TestHidingAndGuests(t *testing.T) {
	p := &plugin{config: config{Hide: []string{"server*"}, Confirm: []string{"*oven"}}}
	house, ask := furnished(t, p, "switch//Server rack", "switch//Fridge", "switch//Big oven", "switch//Toaster")
	contains(t, ask(agent.Guest, "/home_find"), "error")
	contains(t, ask(agent.Household, "/home_teach device=fridge action=hide"), "is hidden")
	found := ask(agent.Household, "/home_find")
	rig.Equal(t, strings.Contains(found, "Fridge") || strings.Contains(found, "Server") || strings.Contains(found, "battery"), false)
	contains(t, ask(agent.Household, "/home_find details=true"), "battery 9")
	contains(t, ask(agent.Owner, "/home_set devices=id0 to=on"), "no device")
	contains(t, ask(agent.Owner, "/home_set kind=switch to=on"), `set "Big oven" to on`)
	rig.Equal(t, lit(house), nil)
	ask(agent.Owner, "/yes")
	rig.Equal(t, lit(house), []string{"id2", "id3"})

	contains(t, ask(agent.Owner, "/home_teach device=fridge action=show"), "show the hidden device")
	contains(t, ask(agent.Owner, "/yes"), "Remembered")
	ask(agent.Owner, "/home_teach device=id0 action=show")
	contains(t, ask(agent.Owner, "/yes"), "home.hide")
}

func TestRoomsAndAliasesAreTaught(t *testing.T) {
	house, ask := furnished(t, &plugin{config: config{Rooms: []room{{Name: "Study", Floor: "Top"}}}}, "light//Bulb")
	ask(agent.Household, "/home_teach room=study alias=Den")
	ask(agent.Household, `/home_teach device=bulb room=den alias="Desk lamp"`)
	contains(t, ask(agent.Household, `/home_find words="desk lamp" floor=top`), `"Bulb" (light in "Study", also ["Desk lamp"]): off`, "Takes on=true|false")
	contains(t, ask(agent.Household, "/home_teach device=bulb alias=?!"), "no name")
	contains(t, ask(agent.Household, "/home_teach device=bulb"), "give a device with")
	ask(agent.Household, "/home_teach device=bulb action=forget")
	rig.Equal(t, house.Device("id0").Room+strings.Join(house.Device("id0").Aliases, ""), "")
}

func TestAChildGetsNoHouse(t *testing.T) {
	t.Parallel()
	s := newSite(t, "name: toy\nchild: {channels: [mqtt]}\n")
	s.zigbee(zigbeeDevice(1, "Oven", plug))
	s.start()
	s.running.Log.Await(t, "mqtt ok")
	s.hear("zigbee2mqtt/+/set", "peep/toy/out/kid")
	s.tell("peep/toy/in/kid", setting("Oven", "on"))
	contains(t, s.next(), "peep/toy/out/kid")
	rig.Equal(t, len(s.plugin.house.Find(home.Query{Level: agent.Guest})), 0)
}
