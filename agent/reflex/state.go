package reflex

import (
	"context"
	"strconv"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
)

// tell answers a question about devices from what they last reported.
func (a *act) tell(context.Context) (text string, _ error) {
	var so, notSo, unknown []string
	for _, d := range a.Devices {
		c := a.Asked(d)
		if c == nil {
			return "", agent.ErrPass // it has just been redefined
		}
		switch value, known := d.State[c.Name]; {
		case !known || a.house.Stale(d):
			unknown = append(unknown, d.Name)
		case a.Intent.Name == "reading" && len(so) < mostNamed:
			so, text = append(so, d.Name), a.then(text, a.reading(d, c, value))
		case holds(a.Slots["state"], value):
			so = append(so, d.Name)
		default:
			notSo = append(notSo, d.Name)
		}
	}
	if a.Intent.Name == "state" && len(unknown) < len(a.Devices) {
		text = a.verdict(so, notSo, unknown != nil)
	}
	if unknown != nil {
		text = a.then(text, a.say("unknown", "what", a.few(unknown)))
	}
	return text, nil
}

func holds(state string, value any) bool {
	if place, ok := value.(string); ok {
		return strings.EqualFold(place, "home") == (state == "home")
	}
	return value == (state == "on" || state == "open" || state == "locked")
}

func (a *act) reading(d *home.Device, c *home.Capability, value any) string {
	if _, flag := value.(bool); flag {
		named := *c
		if c.Name != home.Open && c.Name != home.Locked {
			named.Name = home.On
		}
		value = named.Say(value)
	}
	if a.Slots["device"] == "" && len(a.Devices) == 1 && (d.Room == a.Slots["room"] || strings.EqualFold(d.Room, a.host.Device.Room)) {
		return a.say("reading_here", "value", a.value(value, c.Unit))
	}
	return a.say("reading", "what", d.Name, "value", a.value(value, c.Unit))
}

// verdict says no flat yes or no that a device which has not reported could make false.
func (a *act) verdict(so, notSo []string, doubt bool) string {
	switch ask := a.Slots["ask"]; {
	case ask == "count":
		return a.say("count", "count", strconv.Itoa(len(so)))
	case ask == "which" && so != nil:
		return a.say("these", "what", a.few(so))
	case ask == "any" && so != nil:
		return a.say("yes_these", "what", a.few(so))
	case ask == "which" || ask == "any" || so == nil && ask == "":
		if doubt {
			return a.say("not_known")
		} else if ask == "which" {
			return a.say("none")
		}
		return a.say("no")
	case notSo != nil && ask == "":
		return a.say("only", "what", a.few(so))
	case notSo != nil:
		return a.say("no_these", "what", a.few(notSo))
	case doubt:
		return a.say("as_known")
	}
	return a.say("yes")
}
