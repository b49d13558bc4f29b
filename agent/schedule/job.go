package schedule

import (
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/clockstep"
	"example.com/peep/internal/when"
)

type kind string

const (
	timer    kind = "timer"
	alarm    kind = "alarm"
	reminder kind = "reminder"
	task     kind = "task" // the only one that needs a model
)

// job is one appointment. Its JSON is the form stored.
type job struct {
	Kind   kind          `json:"kind"`
	Text   string        `json:"text,omitempty"` // a timer's name, a reminder's words, a task's prompt
	When   string        `json:"when"`           // for [when.Parse]
	From   moment        `json:"from"`           // When counts from here: its making, or its last firing
	Fired  bool          `json:"fired,omitempty"`
	Paused bool          `json:"paused,omitempty"` // a timer, with When left to run
	Length int64         `json:"length,omitempty"` // the seconds that a timer was set for
	Author agent.Message `json:"author"`

	id   string
	rule when.Rule
}

// erased reports whether forgetting took the job's time, or all that it had to say.
func (j job) erased() bool {
	return j.When == "" || j.Text == "" && (j.Kind == reminder || j.Kind == task)
}

// same reports whether nothing has changed the job between two readings.
func (j job) same(other job) bool {
	return j.id == other.id && j.Text == other.Text && j.When == other.When && j.Paused == other.Paused && j.From.Wall.Equal(other.From.Wall)
}

// repeats reports whether a new job asks for what an old one will do.
func (j job) repeats(old job, now moment) bool {
	due, known := j.due(now)
	if !known || old.Kind != j.Kind || old.Text != j.Text || old.rule.Every != j.rule.Every {
		return false
	}
	oldDue, _ := old.due(now)
	justAsked := old.When == j.When && now.Wall.Sub(old.From.Wall).Abs() < 2*time.Minute
	return justAsked || oldDue.Sub(due).Abs() < 30*time.Second
}

// start is the job's From as the wall clock would now have it.
func (j job) start(now moment) time.Time {
	told, elapsed := j.From.Wall.In(now.Wall.Location()), j.rule.Span > 0
	if j.From.Boot != now.Boot {
		// All that is sure is that it came before this process.
		if born := now.Wall.Add(-now.age); clockstep.Unset(told) || elapsed && born.Before(told) {
			return born
		}
		return told
	}
	measured := now.Wall.Add(j.From.Up - now.Up)
	step := measured.Sub(told)
	switch {
	case elapsed:
		return measured
	case step.Abs() < time.Hour, measured.Format(time.DateOnly) == told.Format(time.DateOnly):
		return told // the day was right, so "7pm" and "tomorrow" were too
	case j.Fired && step < 0 && step > -48*time.Hour:
		return told // or it would fire twice
	}
	return measured
}

// due is when the job fires next. It has no such time while it is paused, or
// needs a calendar and the clock is not set.
func (j job) due(now moment) (at time.Time, known bool) {
	if j.Paused || j.rule.Span == 0 && clockstep.Unset(now.Wall) {
		return time.Time{}, false
	}
	return j.rule.Next(j.start(now)), true
}

// left is how long a timer has to run.
func (j job) left(now moment) time.Duration {
	if at, known := j.due(now); known {
		return max(0, at.Sub(now.Wall))
	}
	return j.rule.Span
}

// after is the job once it has fired, or nil if that was its end. Whatever
// else it has missed is passed over.
func (j job) after(now moment) *job {
	if j.rule.Every == "" {
		return nil
	}
	due, _ := j.due(now)
	if j.rule.Span > 0 {
		now = now.add(-(max(0, now.Wall.Sub(due)) % j.rule.Span)) // keeps the beat
	} else if now.Wall.Before(due) {
		now = now.add(due.Sub(now.Wall)) // the clock went back while it fired
	}
	j.From, j.Fired = now, true
	return &j
}

// corrected is the job with a step of the clock worked into its From, or nil
// if it needs none. Only this boot can measure the step, so the next must be told.
func (j job) corrected(now moment) *job {
	start := j.start(now)
	measurable := j.From.Boot == now.Boot || clockstep.Unset(j.From.Wall)
	if j.Paused || !measurable || clockstep.Unset(now.Wall) || start.Sub(j.From.Wall).Abs() < time.Minute {
		return nil
	}
	j.From = now.add(start.Sub(now.Wall))
	return &j
}
