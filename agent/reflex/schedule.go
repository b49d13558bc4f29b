package reflex

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/command"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/when"
)

// ringing is how long after a ring "stop the timer" is about it.
const ringing = time.Minute

func (a *act) allJobs(ctx context.Context, kind string) ([]jobs.Row, error) {
	answer, err := command.Do(ctx, a.host, "timers", nil)
	rows, _ := answer.([]jobs.Row)
	return slices.DeleteFunc(rows, func(j jobs.Row) bool { return j.Kind != kind }), err
}

// findJobs finds the timers or alarms that fit what was said of them.
func (a *act) findJobs(ctx context.Context) (err error) {
	kind, verb, _ := strings.Cut(a.Intent.Name, "_")
	if kind != "timer" && kind != "alarm" || verb == "start" || verb == "set" {
		return nil
	}
	specific := a.timed() || a.Started != 0 || a.Slots["label"]+a.Slots["room"]+a.Slots["scope"] != ""
	if verb == "cancel" && !specific && a.justRang(kind) {
		a.Intent.Name = "dismiss" // it is that one that is meant, and not the next
		return nil
	}
	if a.Slots["ask"] == "ringing" { // a burglar's, perhaps
		return agent.ErrPass
	}
	if a.jobs, err = a.allJobs(ctx, kind); err != nil {
		return err
	}
	if label := cmp.Or(a.Slots["label"], a.Slots["room"]); label != "" {
		mentions := func(j jobs.Row) bool { return a.heard.Mentions(j.Text, label) }
		if room := a.Slots["room"]; room != "" && strings.EqualFold(room, a.host.Device.Room) {
			a.prefer(mentions) // in the kitchen, any timer is "the kitchen timer"
		} else {
			a.require(mentions)
		}
		a.prefer(func(j jobs.Row) bool { return strings.EqualFold(j.Text, label) })
		if len(a.jobs) == 0 { // "the sprinkler timer" may be no timer of peep's
			return agent.ErrPass
		}
	}
	if a.Started > 0 {
		a.require(func(j jobs.Row) bool { return seconds(j.Length) == a.Started })
	}
	if a.timed() {
		said := a.timeOfDay()
		a.require(func(j jobs.Row) bool { return said.matches(j.Due) })
	}
	if a.Slots["both"] != "" && len(a.jobs) > 2 {
		return agent.ErrPass
	}
	if verb == "pause" || verb == "resume" {
		a.prefer(func(j jobs.Row) bool { return j.Paused == (verb == "resume") })
	}
	return nil
}

// require keeps only the jobs that pass.
func (a *act) require(pass func(jobs.Row) bool) {
	a.jobs = slices.DeleteFunc(a.jobs, func(j jobs.Row) bool { return !pass(j) })
}

// prefer is require, unless that would leave none.
func (a *act) prefer(pass func(jobs.Row) bool) {
	if slices.ContainsFunc(a.jobs, pass) {
		a.require(pass)
	}
}

// justRang reports whether the turn before this one was a timer or alarm going off, or one rings in the room.
func (a *act) justRang(kind string) bool {
	if room, ok := agent.Lookup[jobs.Bell](a.host); ok && room.Ringing() {
		return true
	}
	history := a.turn.Prompt.History
	if len(history) < 2 {
		return false
	}
	due := history[len(history)-2]
	return jobs.Rang(due, kind) && a.host.Now().Sub(due.Time).Abs() < ringing
}

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }

// title is a timer's name, or an alarm's time.
func (a *act) title(j jobs.Row) string {
	now := a.host.Now()
	switch day := j.Due.Format(time.DateOnly); {
	case j.Kind == "timer":
		return j.Text
	case j.Due.IsZero():
		return a.say("unknown_time")
	case j.Repeats != "":
		days, _, _ := strings.Cut(strings.TrimPrefix(j.Repeats, "every "), " at ")
		reply := map[string]string{"day": "daily", "weekday": "on_weekdays", "Sunday, Saturday": "on_weekends", j.Due.Weekday().String(): "every"}[days]
		return a.dated(cmp.Or(reply, "repeats"), j.Due)
	case day == now.Format(time.DateOnly):
		return a.dated("today", j.Due)
	case day == now.AddDate(0, 0, 1).Format(time.DateOnly):
		return a.dated("tomorrow", j.Due)
	}
	return a.dated("on_day", j.Due)
}

func (a *act) timer(ctx context.Context) (text string, _ error) {
	reply, length := a.Intent.Name, a.length(a.Length)
	verb := strings.TrimPrefix(reply, "timer_")
	switch label := a.Slots["label"]; {
	case verb == "start" && label == "":
		return a.say(reply, "length", length), a.call(ctx, "timer", args{"action": verb, "duration": when.Length(a.Length)})
	case verb == "start":
		return a.say("timer_start_named", "name", label, "length", length), a.call(ctx, "timer", args{"action": verb, "duration": when.Length(a.Length), "name": label})
	case len(a.jobs) == 0 && a.Started > 0:
		return a.say("no_such_timer"), nil
	case len(a.jobs) == 0:
		return a.say("no_timer"), nil
	}
	var calls []args
	for _, j := range a.jobs {
		call, left, about := args{"action": verb, "name": j.ID}, seconds(j.Left), reply
		switch {
		case verb == "add":
			call["duration"], left = when.Length(a.Length), left+a.Length
		case verb == "subtract" && left > a.Length:
			call["duration"], left = when.Length(a.Length), left-a.Length
		case verb == "subtract":
			call, about = nil, "timer_short"
		case verb == "status" && j.Paused:
			about = "timer_paused"
		}
		text = a.then(text, a.say(about, "name", j.Text, "length", length, "left", a.length(left)))
		if call != nil && verb != "status" {
			calls = append(calls, call)
		}
	}
	if many := a.say(reply+"_many", "count", strconv.Itoa(len(a.jobs))); len(a.jobs) > 1 && many != "" {
		text = many
	}
	return text, a.call(ctx, "timer", calls...)
}

// later stores an order as a task, which comes back to the reflexes when it is due.
func (a *act) later(ctx context.Context) (string, error) {
	return a.say("later", "length", a.length(a.Length)),
		a.call(ctx, "schedule", args{"action": "set", "when": "in " + when.Length(a.Length), "text": a.Slots["command"], "task": true})
}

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
