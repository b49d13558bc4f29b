package schedule

import (
	"fmt"
	"strings"
	"time"

	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/phrase"
	"example.com/peep/internal/when"
)

var (
	timerRings    = phrase.Phrase{EN: "Your %s timer is done.", ZH: "%s计时器时间到了。"}
	alarmRings    = phrase.Phrase{EN: "This is your %s alarm.", ZH: "%s的闹钟响了。"}
	reminderRings = phrase.Phrase{EN: "Reminder: %s", ZH: "提醒：%s"}
	lateMark      = phrase.Phrase{EN: "This is late: it was due %s. ", ZH: "这条通知迟到了，原定时间是%s。"}
	taskFailed    = phrase.Phrase{EN: "I could not finish this scheduled task: %.80s", ZH: "这个定时任务没有完成：%.80s"}

	// These are layouts for [time.Time.Format].
	nearDays = map[int]phrase.Phrase{
		-1: {EN: "yesterday at 15:04", ZH: "昨天15:04"},
		0:  {EN: "today at 15:04", ZH: "今天15:04"},
		1:  {EN: "tomorrow at 15:04", ZH: "明天15:04"},
	}
	thisYear  = phrase.Phrase{EN: "on Monday 2 January at 15:04", ZH: "1月2日15:04"}
	otherYear = phrase.Phrase{EN: "on Monday 2 January 2006 at 15:04", ZH: "2006年1月2日15:04"}

	unitNames = phrase.Phrase{EN: " day | hour | minute | second ", ZH: "天|小时|分钟|秒"}
)

// date says when t is, as seen from now.
func date(t, now time.Time, language string) string {
	for ahead, layout := range nearDays {
		y, m, d := now.Date()
		if t.Format(time.DateOnly) == time.Date(y, m, d+ahead, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) {
			return t.Format(layout.In(language))
		}
	}
	if t.Year() == now.Year() {
		return t.Format(thisYear.In(language))
	}
	return t.Format(otherYear.In(language))
}

// unnamed names a timer by its length, as in "your 10 minute timer".
func (p *plugin) unnamed(length time.Duration) (name string) {
	names := strings.Split(unitNames.In(p.host.Device.Language), "|")
	for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		if length >= unit {
			name += fmt.Sprintf("%d%s", length/unit, names[i])
		}
		length %= unit
	}
	return strings.TrimSpace(name)
}

func (j job) title() string {
	if j.Text == "" {
		return string(j.Kind)
	}
	return fmt.Sprintf("%s %q", j.Kind, j.Text)
}

// describe is a job's line in a list or a tool's result.
func (j job) describe(now moment) string {
	title, left := j.title(), j.left(now)
	if left > time.Hour {
		left = left.Round(time.Minute)
	}
	if j.rule.Every != "" {
		title += ", " + j.rule.Every
	}
	due, known := j.due(now)
	switch {
	case j.Paused:
		return fmt.Sprintf("%s, paused with %s left.", title, when.Length(left))
	case !known:
		return fmt.Sprintf("%s, for %q, held until the device's clock is set.", title, j.When)
	case clockstep.Unset(now.Wall):
		return fmt.Sprintf("%s, due in %s.", title, when.Length(left))
	case j.rule.Span > 0:
		return fmt.Sprintf("%s, due in %s (%s).", title, when.Length(left), date(due, now.Wall, "en"))
	}
	return fmt.Sprintf("%s, due %s (in %s).", title, date(due, now.Wall, "en"), when.Length(left))
}

// ring is what a job that needs no model says.
func (j job) ring(due time.Time, language string) string {
	switch j.Kind {
	case timer:
		return timerRings.In(language, j.Text)
	case alarm:
		return alarmRings.In(language, due.Format("15:04"))
	}
	return reminderRings.In(language, j.Text)
}

// request is the message that begins a job's turn.
func (j job) request() string {
	if j.Kind == task {
		return "A task that I scheduled earlier is due. Do it now, and do not schedule it again: " + j.Text
	}
	return jobs.Due(j.title())
}
