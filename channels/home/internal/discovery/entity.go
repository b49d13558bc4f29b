package discovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"

	"example.com/peep/channels/home/internal/bus"
	"example.com/peep/channels/home/internal/jinja"
	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

var errUnsupported = errors.New("is not supported")

// entity is one device of the house while it is put together.
type entity struct {
	*Bridge
	config
	setup  *bus.Config
	device home.Device

	readers []reader
	steps   []step
}

// reader takes a capability's value from the messages of a topic.
type reader struct {
	topic, capability string
	template          *jinja.Template // nil for the payload as it is
	read              func(any) any
}

// step sends the part of a setting that is its own, if any.
type step func(context.Context, home.State) error

// source names the keys of a value's topic and template. Of several templates, the first that is given holds.
type source struct{ topic, templates string }

func (e *entity) fault(err error) {
	if err != nil {
		e.setup.Complain(fmt.Errorf("%q: %w", home.Tidy(e.device.Name), err))
	}
}

// template gives nil if none of the keys is set.
func (e *entity) template(keys string) (_ *jinja.Template, ok bool) {
	for key := range strings.FieldsSeq(keys) {
		text := e.text(key, "")
		if text == "" {
			continue
		}
		t := e.templates[text]
		if t == nil {
			var err error
			if t, err = jinja.Parse(text); err != nil {
				e.fault(fmt.Errorf("%s: %w", key, err))
				return nil, false
			}
		}
		if len(e.templates) < mostTemplates {
			e.templates[text] = t
		}
		return t, true
	}
	return nil, true
}

// reads has a capability follow a topic, and reports whether it can.
func (e *entity) reads(capability string, from source, read func(any) any) bool {
	topic := e.topic(from.topic)
	if topic == "" || read == nil {
		return false
	}
	template, ok := e.template(from.templates)
	err := bus.CheckFilter(topic)
	e.fault(err)
	if !ok || err != nil {
		return false
	}
	e.readers = append(e.readers, reader{topic, capability, template, read})
	return true
}

// sender gives the way to publish a value, through any template, or nil if there is none.
func (e *entity) sender(to source) func(ctx context.Context, value any, vars map[string]any) error {
	topic, b := e.topic(to.topic), e.bus
	if topic == "" {
		return nil
	}
	template, ok := e.template(to.templates)
	err := bus.CheckTopic(topic)
	e.fault(err)
	if !ok || err != nil {
		return nil
	}
	return func(ctx context.Context, value any, more map[string]any) (err error) {
		payload := scale.Text(value)
		if template != nil {
			vars := map[string]any{"value": whole(value), "code": nil}
			maps.Copy(vars, more)
			if payload, err = template.Render(vars); err != nil {
				return fmt.Errorf("its command's template failed: %w", err)
			}
		}
		return b.Publish(ctx, topic, payload)
	}
}

// whole lets a template write 50, not 50.0.
func whole(v any) any {
	if n, ok := v.(float64); ok && n == math.Trunc(n) {
		return int64(n)
	}
	return v
}

// travel is what the template for a cover's position or tilt is given.
type travel map[string]any

// travels gives a writer of that: the value on the device's own scale, the percentage, and the ends of the scales.
func (e *entity) travels(span scale.Span) func(any) any {
	ends := travel{}
	for key, usual := range map[string]float64{"position_open": 100, "position_closed": 0, "tilt_min": 0, "tilt_max": 100} {
		ends[key] = whole(e.number(key, usual))
	}
	return func(percent any) any {
		vars := travel{"value": whole(span.Write(percent)), "position": whole(percent), "tilt_position": whole(percent)}
		maps.Copy(vars, ends)
		return vars
	}
}

// bind adds a capability, if the config gives a way to read or to set it.
func (e *entity) bind(c home.Capability, from source, read func(any) any, to source, write func(any) any) {
	c.Unreported = !e.reads(c.Name, from, read)
	send := e.sender(to)
	if c.Settable = send != nil; c.Settable {
		e.steps = append(e.steps, func(ctx context.Context, want home.State) error {
			v, ok := want[c.Name]
			if !ok {
				return nil
			}
			if travel, ok := write(v).(travel); ok {
				return send(ctx, travel["value"], travel)
			}
			return send(ctx, write(v), nil)
		})
	}
	if (c.Settable || !c.Unreported) && e.device.Capability(c.Name) == nil {
		e.device.Capabilities = append(e.device.Capabilities, c)
	}
}

// bindNamed is bind for the keys that follow the usual pattern, such as mode_state_topic.
func (e *entity) bindNamed(c home.Capability, name string, read, write func(any) any) {
	e.bind(c, source{name + "_state_topic", name + "_value_template " + name + "_state_template"}, read,
		source{name + "_command_topic", name + "_command_template"}, write)
}

// build makes the device, and puts it into the house with whatever of it was understood.
func (e *entity) build(platform string) error {
	if !e.addCapabilities(platform) {
		return fmt.Errorf("the platform %.30q %w", platform, errUnsupported)
	}
	if len(e.device.Capabilities) == 0 && e.setup.Faults() == "" {
		return fmt.Errorf("%q has no topic to read or to set", home.Tidy(e.device.Name))
	}
	steps := e.steps
	e.device.Send = func(ctx context.Context, want home.State) error {
		for _, send := range steps {
			if err := send(ctx, want); err != nil {
				return err
			}
		}
		return nil
	}
	e.setup.Put(e.device)
	byTopic := map[string][]reader{}
	for _, r := range e.readers {
		byTopic[r.topic] = append(byTopic[r.topic], r)
	}
	house, id := e.bus.House, e.device.ID // so that the handlers do not keep the config in memory
	for topic, readers := range byTopic {
		e.fault(e.setup.Handle(topic, func(m bus.Message) { house.Report(id, values(readers, m.Payload), m.Origin) }))
	}
	if platform == "binary_sensor" {
		e.watchOffDelay()
	}
	if platform == "binary_sensor" || platform == "sensor" {
		e.watchExpiry()
	}
	e.watchAvailability()
	return nil
}

// values passes over a template that fails or gives nothing: a topic often carries messages for others too.
func values(readers []reader, payload []byte) home.State {
	state, text := home.State{}, string(payload)
	var vars map[string]any
	for _, r := range readers {
		value := text
		if r.template != nil {
			if vars == nil {
				vars = map[string]any{"value": text}
				if v, ok := jinja.Decode(payload); ok {
					vars["value_json"] = v
				}
			}
			value, _ = r.template.Render(vars)
		}
		if value == "" || value == "None" {
			continue
		}
		if v := r.read(value); v != nil {
			state[r.capability] = v
		}
	}
	return state
}

// words gives the reader and writer of a bool. A state that is not given is the same as its command.
func words(on, off, stateOn, stateOff string) (read, write func(any) any) {
	yes, no := cmp.Or(stateOn, on), cmp.Or(stateOff, off)
	return func(v any) any { return scale.Either(v, yes, no) }, func(v any) any { return scale.Pick(v, on, off) }
}
