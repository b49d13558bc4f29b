package bus_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
)

func problem(b *bus.Bus) error {
	if problems := b.House.Problems(); len(problems) > 0 {
		return errors.New(problems[0].Why)
	}
	return nil
}

func TestLimits(t *testing.T) {
	take := func(topic, payload string) error {
		b := house()
		b.Receive(publish(topic, payload))
		return problem(b)
	}
	rig.Edge(t, bus.MostPayload, func(n int) error {
		return take("homeassistant/switch/a/config", rig.Padded(`{"cmd_t":"a"}`, n))
	}, "the limit is 262144")
	rig.Edge(t, 512, func(n int) error {
		var parts []string
		for i := range n {
			parts = append(parts, fmt.Sprintf(`"%d":{"p":"switch","cmd_t":"a"}`, i))
		}
		return take("homeassistant/device/a/config", `{"cmps":{`+strings.Join(parts, ",")+`}}`)
	}, "1 to 512 components")
	rig.Edge(t, 512, func(n int) error { return bus.CheckFilter(strings.Repeat("x", n)) }, "at most 512 bytes")
	rig.Edge(t, 64, func(n int) error {
		return take("tasmota/discovery/A/config", `{"mac":"A1B2C3D4E5F6","t":"a","rl":[1`+strings.Repeat(",1", n-1)+`]}`)
	}, "over 64 relays")
	rig.Edge(t, 1000, func(n int) error {
		b := bus.New(&home.House{})
		for i := range n {
			b.Handle(fmt.Sprint("+/", i), func(bus.Message) {})
		}
		return problem(b)
	}, "1000 topics with wildcards")
	rig.Edge(t, 32, func(n int) error { return bus.CheckFilter("x" + strings.Repeat("/x", n-1)) }, "32 levels")
}

// thermometer is an entry of Zigbee2MQTT's list.
func thermometer(number int) string {
	return fmt.Sprintf(`{"ieee_address":"0x%d","friendly_name":"d%[1]d","definition":{"exposes":`+
		`[{"type":"numeric","name":"temperature","property":"temperature","access":1}]}}`, number)
}

func TestLimitsOfAZigbeeList(t *testing.T) {
	take := func(list string, devices int, why ...string) {
		t.Helper()
		b := house()
		b.Receive(publish("zigbee2mqtt/bridge/devices", list))
		rig.Equal(t, len(b.House.Find(home.Query{})), devices)
		if why == nil {
			rig.Check(t, problem(b))
		} else {
			rig.WantError(t, problem(b), why...)
		}
	}
	second := func(size int) string { // with its comma
		return "[" + thermometer(1) + rig.Padded(",", size-len(thermometer(2))) + thermometer(2) + "]"
	}
	take(second(1<<20), 2)
	take(second(1<<20+1), 1, "its first 1 devices", "over 1048576 bytes")
	take(second(2<<20), 1, "its first 1 devices", "over 1048576 bytes")

	list := rig.Padded("["+thermometer(1)+"]", bus.MostStream+1)
	take(list[:bus.MostStream], 1)
	take(list, 0, "the limit is 33554432")
}

func TestTheLimitOfZigbeeBridges(t *testing.T) {
	b := house() // which follows the usual one
	for i := range 16 {
		b.Receive(publish(fmt.Sprint(i, "/bridge/state"), "online"))
		b.Receive(publish(fmt.Sprint(i, "/bridge/devices"), "["+thermometer(i)+"]"))
	}
	rig.Equal(t, len(b.House.Find(home.Query{})), 15)
}

func TestTheLimitOfTasmotaReadings(t *testing.T) {
	b := house()
	b.Receive(publish("tasmota/discovery/A1B2C3D4E5F6/config", `{"mac":"A1B2C3D4E5F6","t":"a","ft":"%prefix%/%topic%/","tp":["cmnd","stat","tele"]}`))
	b.Receive(publish("tele/a/SENSOR", `{"ENERGY":{"Power":[1`+strings.Repeat(",1", 256)+`]}}`))
	readings := b.House.Find(home.Query{})[0].Capabilities
	rig.Equal(t, []any{len(readings), readings[len(readings)-1].Name}, []any{256, "power_256"})
}

func TestAZigbeeListOfTenLargeHouses(t *testing.T) {
	var entries []string
	for i := range 2000 {
		entries = append(entries, thermometer(i))
	}
	b := house()
	b.Receive(publish("zigbee2mqtt/bridge/devices", "["+strings.Join(entries, ",")+"]"))
	rig.Equal(t, len(b.House.Find(home.Query{})), 2000)
}
