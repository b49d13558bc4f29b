package demo

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"strings"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"example.com/peep/internal/home"
)

const base = "zigbee2mqtt/"

var (
	//go:embed devices.json
	devices string
	//go:embed states.json
	states string
)

type object = map[string]any

// open publishes the house as a bridge with "retain: true" would, and returns once the broker has it.
// The broker's writes to a pipe never wait, so nothing need read until then.
func (p *plugin) open() error {
	hello := packets.NewControlPacket(packets.Connect).(*packets.ConnectPacket)
	hello.ProtocolName, hello.ProtocolVersion, hello.ClientIdentifier, hello.CleanSession = "MQTT", 4, name, true
	listen := packets.NewControlPacket(packets.Subscribe).(*packets.SubscribePacket)
	listen.MessageID, listen.Topics, listen.Qoss = 1, []string{base + "+/set", base + "+/get"}, []byte{0, 0}

	conn := p.pipe()
	p.conn = conn
	err := errors.Join(json.Unmarshal([]byte(states), &p.states), hello.Write(conn),
		p.publish("bridge/state", object{"state": "online"}, true),
		p.publish("bridge/devices", json.RawMessage(devices), true),
		p.publish("bridge/groups", []object{}, true))
	for device := range p.states {
		err = cmp.Or(err, p.report(device))
	}
	err = cmp.Or(err, listen.Write(conn))
	for range 2 { // CONNACK, SUBACK
		if err == nil {
			_, err = packets.ReadPacket(conn)
		}
	}
	if err != nil {
		p.conn = nil
		return errors.Join(err, conn.Close())
	}
	go func() {
		for packet, err := packets.ReadPacket(conn); err == nil; packet, err = packets.ReadPacket(conn) {
			if m, ok := packet.(*packets.PublishPacket); ok {
				p.obey(m.TopicName, m.Payload)
			}
		}
	}()
	return nil
}

func (p *plugin) publish(topic string, value any, retain bool) (err error) {
	m := packets.NewControlPacket(packets.Publish).(*packets.PublishPacket)
	m.TopicName, m.Retain = base+topic, retain
	if m.Payload, err = json.Marshal(value); err != nil {
		return err
	}
	return m.Write(p.conn)
}

func (p *plugin) report(device string) error { return p.publish(device, p.states[device], true) }

// obey answers a set or a get with the whole state.
func (p *plugin) obey(topic string, payload []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	device := topic[len(base) : len(topic)-len("/set")]
	state, order := p.states[device], object{}
	if state == nil || json.Unmarshal(payload, &order) != nil {
		return
	}
	if strings.HasSuffix(topic, "/set") {
		maps.Copy(state, effect(order, state))
	}
	_ = p.report(device) // it fails only as peep stops
}

// effect adds to an order what a real device would report along with it.
func effect(order, state object) object {
	if position, cover := state["position"]; cover {
		ends := object{"OPEN": 100.0, "CLOSE": 0.0}
		word, _ := order["state"].(string)
		order["position"], order["state"] = cmp.Or(order["position"], ends[word], position), "OPEN"
		if order["position"] == 0.0 {
			order["state"] = "CLOSE"
		}
	}
	if order["brightness"] != nil && order["state"] == nil {
		order["state"] = "ON"
	}
	if order["color_temp"] != nil {
		order["color_mode"] = "color_temp"
	}
	if color, ok := order["color"].(object); ok {
		hex, _ := color["hex"].(string)
		order["color"], order["color_mode"] = hueOf(hex), "hs"
	}
	return order
}

// hueOf gives #rrggbb as a bulb with color_hs reports it.
func hueOf(hex string) object {
	r, g, b := home.Channels(hex)
	high := max(r, g, b, 1)
	hue := math.Atan2(math.Sqrt(3)*(g-b), 2*r-g-b) * 180 / math.Pi // within 2° of the hexagon's
	return object{"hue": math.Round(math.Mod(hue+360, 360)), "saturation": math.Round(100 * (1 - min(r, g, b)/high))}
}
