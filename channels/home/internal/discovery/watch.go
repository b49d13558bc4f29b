package discovery

import (
	"slices"
	"time"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

// watchAvailability takes a device to be there until it is told otherwise.
func (e *entity) watchAvailability() {
	list, _ := e.config["availability"].([]any)
	if one, ok := e.config["availability"].(map[string]any); ok {
		list = []any{one}
	}
	list = append(list[:min(len(list), 16)], map[string]any{"topic": e.config["availability_topic"], "value_template": e.config["availability_template"]})
	house, id, mode := e.bus.House, e.device.ID, e.text("availability_mode", "latest")
	var away []bool
	for _, item := range list {
		one := &entity{Bridge: e.Bridge, setup: e.setup, device: e.device, config: expand(item)}
		one.config["~"] = e.config["~"]
		yes := one.text("payload_available", e.text("payload_available", "online"))
		no := one.text("payload_not_available", e.text("payload_not_available", "offline"))
		if !one.reads(home.Available, source{"topic", "value_template"}, func(v any) any { return scale.Either(v, yes, no) }) {
			continue
		}
		i, readers := len(away), one.readers
		away = append(away, false)
		e.fault(e.setup.Handle(readers[0].topic, func(m bus.Message) {
			online, told := values(readers, m.Payload)[home.Available].(bool)
			if !told {
				return
			}
			away[i] = !online
			switch mode {
			case "all":
				online = !slices.Contains(away, true)
			case "any":
				online = slices.Contains(away, false)
			}
			house.SetOnline(id, online, m.Origin)
		}))
	}
	if away == nil {
		house.SetOnline(id, true, home.Retained)
	}
}

// watchOffDelay is for a sensor that only ever says "on". It comes after the readers, so that "off" follows their "on".
func (e *entity) watchOffDelay() {
	if delay := time.Duration(e.number("off_delay", 0) * float64(time.Second)); delay > 0 && len(e.readers) > 0 {
		house, id, readers, name := e.bus.House, e.device.ID, e.readers, e.readers[0].capability
		timer := time.AfterFunc(delay, func() { house.Report(id, home.State{name: false}, home.Live) })
		e.setup.Defer(func() { timer.Stop() })
		e.fault(e.setup.Handle(readers[0].topic, func(m bus.Message) {
			if values(readers, m.Payload)[name] == true {
				timer.Reset(delay)
			}
		}))
	}
}

// watchExpiry takes a sensor for offline once it has been silent for too long, since one on a battery has no other way to say so.
func (e *entity) watchExpiry() {
	if limit := time.Duration(e.number("expire_after", 0) * float64(time.Second)); limit > 0 && len(e.readers) > 0 {
		house, id := e.bus.House, e.device.ID
		timer := time.AfterFunc(limit, func() { house.SetOnline(id, false, home.Live) })
		e.setup.Defer(func() { timer.Stop() })
		e.fault(e.setup.Handle(e.readers[0].topic, func(m bus.Message) {
			if !timer.Reset(limit) {
				house.SetOnline(id, true, m.Origin)
			}
		}))
	}
}
