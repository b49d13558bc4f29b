package reflex

import (
	"context"
	"fmt"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/when"
)

// clockTime is a time of day as it was said.
type clockTime struct {
	hour, minute int
	sure         bool // of its half of the day
}

func (c clockTime) matches(t time.Time) bool {
	return t.Minute() == c.minute && (t.Hour() == c.hour || !c.sure && t.Hour()%12 == c.hour%12)
}

// timed reports whether a time of day was said.
func (a *act) timed() bool { return a.Slots["hour"] != "" || a.Slots["clock"] != "" }

func (a *act) timeOfDay() clockTime {
	hour, minute := int(a.Number("hour")), int(a.Number("minute"))
	if a.Slots["clock"] != "" {
		clock := int(a.Number("clock"))
		hour, minute = clock/100, clock%100
	}
	half := a.Slots["half"]
	if half == "" && a.Slots["night"] != "" {
		half = "pm"
		if hour%12 < 6 { // "2 at night" is after midnight
			half = "am"
		}
	}
	sure := half != "" || hour == 0 || hour > 12 || strings.HasPrefix(a.Slots["clock"], "0")
	if half != "" && hour <= 12 {
		hour %= 12
		if half == "pm" {
			hour += 12
		}
	}
	if a.Slots["before"] != "" { // "quarter to"
		hour, minute = hour+23, 60-minute
	}
	return clockTime{hour % 24, minute, sure}
}

// alarmTime is for the schedule's tool. With no am or pm, 5 to 11 are in the
// morning, and the rest when they next come. It is "" if the day is in doubt.
func (a *act) alarmTime() string {
	if !a.timed() {
		return "in " + when.Length(a.Length)
	}
	said, now, day := a.timeOfDay(), a.host.Now(), a.Slots["day"]
	hour, minute := said.hour, said.minute
	if !said.sure && hour%12 < 5 {
		hour %= 12
		am, past := hour*60+minute, now.Hour()*60+now.Minute()
		pmIsNext := past >= am && past < am+12*60
		if day == "" && pmIsNext || day == "today" || day != "" && hour == 0 {
			hour += 12
		}
	}
	if a.Slots["night"] != "" && hour < 12 && day != "" && day != "daily" { // on Friday night, it is Saturday by then
		return ""
	}
	if a.Slots["ask"] == "every" {
		day = "every " + day
	}
	if day == "tomorrow" && now.Hour() < 4 && hour > now.Hour() && hour < 12 { // said before going to bed
		day = ""
	}
	return strings.TrimSpace(fmt.Sprintf("%s %d:%02d", day, hour, minute))
}

func (a *act) alarm(ctx context.Context) (string, error) {
	var (
		titles []string
		calls  []args
	)
	for _, j := range a.jobs {
		titles, calls = append(titles, a.title(j)), append(calls, args{"action": "cancel", "text": j.ID})
	}
	switch {
	case a.Intent.Name == "alarm_set":
		return a.setAlarm(ctx)
	case titles == nil && a.timed():
		return a.say("no_such_alarm"), nil
	case titles == nil && a.Slots["scope"] == "" && a.Intent.Name == "alarm_cancel" && !a.house.Empty(): // a burglar's, perhaps
		return "", agent.ErrPass
	case titles == nil:
		return a.say("no_alarm"), nil
	case a.Intent.Name == "alarm_status":
		return a.say("alarm_status", "when", a.few(titles)), nil
	}
	return a.say("alarm_cancel", "when", a.few(titles)), a.call(ctx, "schedule", calls...)
}

func (a *act) setAlarm(ctx context.Context) (string, error) {
	at, now := a.alarmTime(), a.host.Now()
	rule, err := when.Parse(at)
	if at == "" || err != nil {
		return "", agent.ErrPass
	}
	set := jobs.Row{Due: rule.Next(now), Repeats: rule.Every}
	if clockstep.Unset(now) {
		set.Due = time.Time{}
	}
	return a.say("alarm_set", "when", a.title(set)), a.call(ctx, "schedule", args{"action": "set", "when": at})
}
