package discovery

import (
	"cmp"
	"strings"

	"example.com/peep/channels/home/internal/scale"
	"example.com/peep/internal/home"
)

func (e *entity) addCover(valve bool) {
	span := scale.Span{Low: e.number("position_closed", 0), High: e.number("position_open", 100)}
	position, toPosition := source{"position_topic", "position_template"}, source{"set_position_topic", "set_position_template"}
	opened, write := words(e.text("payload_open", "OPEN"), e.text("payload_close", "CLOSE"), e.text("state_open", "open"), e.text("state_closed", "closed"))
	at := func(v any) any { return span.Read(member(v, "position")) }
	if valve && e.flag("reports_position") {
		to := e.travels(span)
		position, toPosition, write = state, command, func(v any) any { return to(scale.Pick(v, 100.0, 0.0)) }
	}
	byPosition := e.reads(home.Open, position, func(v any) any {
		if percent := at(v); percent != nil {
			return percent != 0.0
		}
		return nil
	})
	opening, closing := e.text("state_opening", "opening"), e.text("state_closing", "closing")
	moving := func(v any) any {
		return scale.Pick(v == opening, "opening", scale.Pick(v == closing, "closing", "stopped"))
	}
	if valve {
		opened, moving = inState(opened), inState(moving)
	} else if !byPosition {
		opened = openedOnStop(opened, opening, closing, e.text("state_stopped", "stopped"))
	}
	e.bind(home.Toggle(home.Open), state, opened, command, write)
	if c := e.device.Capability(home.Open); c != nil && byPosition {
		c.Unreported = false
	}
	e.bind(span.Percent(home.Position), position, at, toPosition, e.travels(span))
	tilt := scale.Span{Low: e.number("tilt_min", 0), High: e.number("tilt_max", 100)}
	e.bind(tilt.Percent(home.Tilt), source{"tilt_status_topic", "tilt_status_template"}, tilt.Read,
		source{"tilt_command_topic", "tilt_command_template"}, e.travels(tilt))
	if _, given := e.config["payload_stop"]; e.has("payload_stop") || !given && !valve {
		stop := e.text("payload_stop", "STOP")
		e.bind(home.Press(home.Stop), source{}, nil, command, func(any) any { return stop })
	}
	e.bind(home.Capability{Name: home.Moving, Type: home.Choice}, state, moving, source{}, nil)
}

// openedOnStop adds the state "stopped" to the reader of a cover that gives no position. Some
// report nothing else at the end of their way, so it means closed after closing, and else open.
func openedOnStop(opened func(any) any, opening, closing, stopped string) func(any) any {
	var goal any // nil until a state has told
	return func(v any) any {
		if v == stopped {
			return goal
		}
		now := opened(v)
		goal = cmp.Or(now, scale.Either(v, opening, closing), goal)
		return now
	}
}

// inState lets a reader take a valve's state from JSON, as in {"state":"opening","position":10}.
func inState(read func(any) any) func(any) any {
	return func(v any) any { return read(member(v, "state")) }
}

// member is that member of a JSON object, and any other payload as it is.
func member(v any, key string) any {
	if strings.HasPrefix(scale.Text(v), "{") {
		return field(v, key)
	}
	return v
}
