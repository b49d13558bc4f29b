package reflex

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/command"
	"example.com/peep/internal/jobs"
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
