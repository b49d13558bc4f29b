package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/peep/agent/reflex/internal/intent"
	"example.com/peep/internal/home"
)

// result is an intent under Home Assistant's names.
type result struct {
	intent     string
	slots      map[string]string
	domain     string // files leave it out where the intent or the class implies it
	wholeHouse bool
}

var names = map[string]string{
	"on": "TurnOn", "open": "TurnOn", "lock": "TurnOn", "off": "TurnOff", "close": "TurnOff", "unlock": "TurnOff",
	"brightness": "LightSet", "color": "LightSet", "white": "LightSet", "position": "SetPosition", "speed": "FanSetSpeed",
	"target": "ClimateSetTemperature", "volume": "SetVolume", "state": "GetState", "reading": "GetState",
	"timer_start": "StartTimer", "later": "StartTimer", "timer_cancel": "CancelTimer", "timer_pause": "PauseTimer",
	"timer_resume": "UnpauseTimer", "timer_add": "IncreaseTimer", "timer_subtract": "DecreaseTimer", "timer_status": "TimerStatus",
	"list_add": "ListAddItem", "list_remove": "ListRemoveItem", "list_done": "ListCompleteItem",
	"time": "GetCurrentTime", "date": "GetCurrentDate", "nevermind": "Nevermind",
}

var values = map[string]string{
	"brightness": "brightness", "color": "color", "white": "temperature", "position": "position",
	"speed": "percentage", "target": "temperature", "volume": "volume_level",
}

func (f *fixtures) translate(in *intent.Intent) result {
	s, name := in.Slots, cmp.Or(names[in.Name], "-"+in.Name)
	r := result{wholeHouse: in.Capability() != "" && in.Everywhere(), slots: map[string]string{
		"area": s["room"], "floor": s["floor"], "name": cmp.Or(s["label"], s["list"]), "item": s["item"], "conversation_command": s["command"],
		"state": strings.Replace(s["state"], "away", "not_home", 1), "length": in.Length.String(), "started": in.Started.String(),
	}}
	var first *home.Device
	if in.Devices != nil {
		first = in.Devices[0]
		r.domain, _, _ = strings.Cut(first.ID, ".")
		r.slots["device_class"] = s["class"]
		if s["device"] != "" {
			r.slots["name"] = first.Name
		} else if s["kind"] != "" {
			r.domain = s["kind"]
		}
	}
	if slot := values[in.Name]; slot != "" {
		r.slots[slot] = strings.TrimSpace(s["change"] + " " + s["value"])
	}
	switch {
	case in.Name == "white":
		wish, _ := home.ParseWish(in.Wish())
		want, _ := first.Check(wish)
		r.slots["temperature"] = fmt.Sprint(want[home.ColorTemp])
	case in.Name == "volume" && s["change"] != "":
		step := strings.NewReplacer("up ", "", "down ", "-").Replace(r.slots["volume_level"])
		name, r.slots["volume_step"], r.slots["volume_level"] = "SetVolumeRelative", step, ""
	case in.Name == "reading" && first != nil && (first.Kind == home.Thermostat || s["device"] == "") && s["measure"] == home.Temperature:
		name = "ClimateGetTemperature"
	case in.Name == "timer_cancel" && s["scope"] == "all":
		name = "CancelAllTimers"
	case in.Name == "state" && r.domain == "binary_sensor": // its states are only on and off
		r.slots["state"] = strings.NewReplacer("open", "on", "closed", "off").Replace(s["state"])
	case strings.HasPrefix(name, "List") && !slices.Contains(f.lists(), s["list"]) && s["label"] == "" && cmp.Or(s["list"], "shopping") == "shopping":
		name, r.slots["name"] = "Shopping"+strings.Replace(name, "Remove", "Complete", 1), "" // which has one way to take an item off
	}
	r.intent = "Hass" + name
	maps.DeleteFunc(r.slots, func(_, value string) bool { return value == "" || value == "0s" })
	return r
}

// has reports whether the slots are just those. Lengths of time are compared as wholes.
func (r result) has(want map[string]any) bool {
	got, lengths := maps.Clone(r.slots), map[string]time.Duration{}
	if want["domain"] != nil {
		got["domain"] = r.domain
	}
	for slot, value := range want {
		unit, started := strings.CutPrefix(slot, "start_")
		if size := map[string]time.Duration{"hours": time.Hour, "minutes": time.Minute, "seconds": time.Second}[unit]; size > 0 {
			n, _ := strconv.ParseFloat(fmt.Sprint(value), 64) // what is no number matches nothing
			lengths[map[bool]string{false: "length", true: "started"}[started]] += time.Duration(n * float64(size))
			continue
		}
		choices, several := value.([]any)
		if !several {
			choices = []any{value}
		}
		if !slices.ContainsFunc(choices, func(choice any) bool { return strings.EqualFold(fmt.Sprint(choice), got[slot]) }) {
			return false
		}
		delete(got, slot)
	}
	return maps.EqualFunc(got, lengths, func(text string, length time.Duration) bool { return text == length.String() })
}
