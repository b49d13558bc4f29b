package rule

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/signals"
)

func world() World {
	light := []home.Capability{home.Toggle(home.On), home.Percent(home.Brightness)}
	w := World{House: &home.House{}, Location: []float64{48.86, 2.35}, Inputs: signals.Inputs{{Type: "motion", Name: "porch"}}}
	w.House.Put(
		home.Device{ID: "1", Name: "Lamp", Room: "Hall", Kind: home.Light, Capabilities: light},
		home.Device{ID: "2", Name: "Lamp", Room: "Study", Kind: home.Light, Capabilities: light},
		home.Device{ID: "3", Name: "Door", Kind: home.Sensor, Capabilities: []home.Capability{{Name: home.Open, Type: home.Bool}}},
		home.Device{ID: "4", Name: "Air", Kind: home.Sensor, Capabilities: []home.Capability{
			{Name: home.Temperature, Type: home.Number, Unit: "°C"}, {Name: "water_leak", Type: home.Bool}, {Name: "quality", Type: home.Choice, Choices: []string{"good", "poor"}},
		}},
		home.Device{ID: "5", Name: "Remote", Kind: home.Button, Capabilities: []home.Capability{{Name: home.Action, Type: home.Event, Choices: []string{"single", "long_press"}}}},
		home.Device{ID: "6", Name: "Safe", Kind: home.Switch, Level: agent.Owner, Capabilities: light})
	return w
}

func readBack(w World, text string) string {
	r, err := Parse(Clean(text))
	if err == nil {
		err = r.Bind(w, agent.Household, nil)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return r.Words(w, agent.Household)
}

func TestEachPartIsReadBackOrRefused(t *testing.T) {
	for section, cases := range map[string]map[string]string{
		"when": {
			"{device: door, is: Closed}":               `when "Door" closes`,
			"{device: door, not: closed}":              `when "Door" opens`,
			"{device: door, is: open, for: 90s}":       `when "Door" is open for 1 minute 30 seconds`,
			"{device: [door, hall lamp]}":              `when "Door" changes, or when "Hall Lamp" changes`,
			"{device: study lamp, is: off}":            `when "Study Lamp" turns off`,
			"{device: air, below: -2.5 °C}":            `when the temperature of "Air" goes below -2.5°C`,
			"{device: air, above: 5, below: 9}":        `goes between 5°C and 9°C`,
			"{device: air, for: 2h}":                   `when the temperature of "Air" stays the same for 2 hours`,
			"{device: air, is: wet}":                   `when "Air" reports water leak`,
			"{device: air, is: no water leak}":         `when "Air" reports no water leak`,
			"{device: air, is: POOR}":                  `when the quality of "Air" is poor`,
			"{device: air, is: offline}":               `when "Air" is offline`,
			"{button: remote, is: long press}":         `when "Remote" is pressed (long press)`,
			"{device: porch, is: motion}":              `when my "porch" sensor is set off`,
			"{at: 7pm}":                                "every day at 19:00",
			"{at: weekdays 7:00}":                      "every weekday at 07:00",
			"{at: friday 9am}":                         "every Friday at 09:00",
			"{at: Sunrise + 1h}":                       "1 hour after sunrise",
			"{at: sunset-30m}":                         "30 minutes before sunset",
			"{at: tomorrow 8:00}":                      "error: line 2: \"tomorrow 8:00\" is no time that comes round",
			"{at: 10 minutes}":                         "no time that comes round",
			"{at: every 5s}":                           "no time that comes round",
			"{at: sunset on mondays}":                  "days go under if",
			"{device: lamp}":                           `"lamp" fits 2 devices: say which, such as "Hall Lamp", "Study Lamp"`,
			"{device: safe}":                           `there is no device "safe"`,
			"{device: air, above: 80°F}":               "which tells of temperature",
			"{device: air, above: 9, below: 5}":        "does not fit",
			"{device: air, is: 3, above: 5}":           "give only one of",
			"{button: remote, is: triple}":             "action (single|long_press)",
			"{device: remote, for: 1s}":                "a press does not last",
			"{device: porch, is: no motion}":           "only tells when it is set off",
			"{device: door, state: open}":              `"state" does not belong here`,
			"{device: door, is: open, IS: closed}":     "given twice",
			"{device: door, is: [open]}":               "is takes one value",
			"the door opens":                           "needs one of the keys device, button, at",
			"[" + strings.Repeat("at: 7am,", 17) + "]": "more than 16 parts",
		},
		"if": {
			"{time: 10pm to 7am, days: weekends}": "if it is between 22:00 and 07:00 on a Sunday or Saturday",
			"{time: sunset-1h-23:00}":             "between 1 hour before sunset and 23:00",
			"{days: weekdays}":                    "if it is a weekday",
			"{device: air, not: good}":            `if the quality of "Air" is not good`,
			"{device: door}":                      "say what the device must be",
			"{device: remote, is: single}":        "a press is no state",
			"{time: late}":                        "no part of the day",
			"{days: holidays}":                    "names no days",
		},
		"do": {
			"{set: lamp, room: hall, to: 'brightness=up'}": `set "Hall Lamp" to brightness up`,
			"{set: all the lights, to: off}":               "turn off every light",
			"{set: every light, room: Study, to: toggle}":  `toggle every light in "Study"`,
			"[wait: 1h, notify: '${HOME}', ask: Why]":      `wait 1 hour, then send "${HOME}" to you, then take up the request "Why"`,
			"{set: all fans, to: off}":                     "there is no fan there",
			"{set: hall lamp, to: {brightness: 140}}":      "brightness cannot be",
			"{set: door, to: open}":                        "it can only be read",
			"{set: hall lamp}":                             "to is missing",
			"{say: Hello, world}":                          "put quotes round a text that has a comma",
			"{wait: 1h}":                                   "must end with an action",
			"{say: " + strings.Repeat("a", 1001) + "}":     "at most 1000 bytes",
		},
	} {
		for part, want := range cases {
			parts := map[string]string{"when": "{at: noon}", "do": "{say: Hi}"}
			parts[section] = part
			if got := readBack(world(), "name: x\nwhen: "+parts["when"]+"\nif: "+parts["if"]+"\ndo: "+parts["do"]); !strings.Contains(got, want) {
				t.Errorf("%s: %.80s: got %s, want %s", section, part, got, want)
			}
		}
	}
}

const sample = "# for the cat\nName: Hall\nwhen:\n  - device: Door\n    is: open\n    for: 5m\n\nif: {time: night}\ndo:\n  - set: Hall lamp\n    to: on\n"

func TestWholeRules(t *testing.T) {
	w := world()
	const want = `when "Door" is open for 5 minutes, if it is between sunset and sunrise, turn on "Hall Lamp"`
	rig.Equal(t, readBack(w, "\ufeff---\r\n"+strings.ReplaceAll(sample, "\n", "\r\n")+"---\r\n"), want)
	rig.Equal(t, readBack(w, strings.ReplaceAll(sample, " ", "\u00a0")), want)
	rig.Equal(t, readBack(w, strings.ReplaceAll(sample, "\n", "\n\t\n")), want)
	for text, want := range map[string]string{
		"": "give name, when, do", sample + "---\n" + sample: "one at a time", sample + "else: 1": `line 12: unknown key "else"`,
		"when: {at: noon}": "give the rule a name", strings.Repeat(sample, 99): "the limit is 8192", "\tname: x": "indent with spaces",
		"```yaml\n" + sample + "```\n": "Markdown fence", "\nname: x\n\tdo: y": "line 3 starts with a tab",
	} {
		if got := readBack(w, text); !strings.Contains(got, want) {
			t.Errorf("%.40q: got %s, want %s", text, got, want)
		}
	}
	w.Location, w.Language = nil, "zh"
	rig.Equal(t, readBack(w, sample), `当"Door"为开着持续5分钟时，如果是20:00到07:00之间，就打开"Hall Lamp"`)
	rig.Equal(t, strings.Contains(readBack(w, strings.Replace(sample, "night", "sunset-23:00", 1)), "set location in peep.yaml"), true)
}

func TestDamagedRulesAreRefusedOrReadBack(t *testing.T) {
	random, w := rand.New(rand.NewPCG(1, 2)), world()
	bits := strings.Fields(`[ ] { } , : - &a *a ~ ! | " ' # not above 5 is what air remote button at sunset to all`)
	for range 3000 {
		words := strings.SplitAfter(sample, " ")
		for range 1 + random.IntN(3) {
			words[random.IntN(len(words))] = bits[random.IntN(len(bits))] + []string{" ", ": ", "\n  "}[random.IntN(3)]
		}
		text := strings.Join(words, "")
		if got := readBack(w, text); got == "" || strings.Contains(got, "%!") {
			t.Fatalf("%q reads %q", text, got)
		}
		_, _ = FromJSON(text) // it must not panic
	}
}

func TestWindows(t *testing.T) {
	paris, tromso := []float64{48.86, 2.35}, []float64{69.65, 18.96}
	zone, _ := time.LoadLocation("Europe/Paris")
	for _, c := range []struct {
		hours, days string
		location    []float64
		in, out     string
	}{
		{"22:00-07:00", "friday", nil, "06-14 22:00,06-15 06:59", "06-14 06:00,06-14 21:59,06-15 07:00,06-15 23:00"},
		{"", "weekends", nil, "06-15 00:00,06-16 23:59", "06-14 23:59,06-17 00:00"},
		{"01:00-04:00", "", nil, "03-31 03:30,10-27 02:30", "03-31 04:00,10-27 04:00"},
		{"18:00-24:00", "", nil, "06-14 23:59", "06-15 00:00"},
		{"night", "", paris, "06-14 22:00,06-14 05:40,12-14 17:00", "06-14 21:50,06-14 06:00"},
		{"night", "", nil, "06-14 20:00", "06-14 07:00"},
		{"night", "", tromso, "12-21 11:00,12-21 13:00", "06-21 00:30,06-21 12:00"},
		{"sunset-21:00", "", paris, "12-14 18:00", "06-14 22:30,06-15 12:00,06-14 20:00"},
		{"sunset-01:00", "", paris, "06-15 00:30", "06-15 01:00"},
		{"06:30-sunrise", "", paris, "12-14 08:00", "06-14 12:00,06-14 04:00"},
	} {
		w, err := parseWindow(c.hours, c.days)
		rig.Check(t, err)
		for want, times := range map[bool]string{true: c.in, false: c.out} {
			for text := range strings.SplitSeq(times, ",") {
				if at, _ := time.ParseInLocation("2006-01-02 15:04", "2030-"+text, zone); w.Has(at, c.location) != want {
					t.Errorf("%s %s at %s is not %v", c.hours, c.days, text, want)
				}
			}
		}
	}
}
