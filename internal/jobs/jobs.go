// Package jobs is what other plugins may know of the schedule.
package jobs

import (
	"context"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// Row is a job as the command "timers" gives it.
type Row struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind"` // timer, alarm, reminder or task
	Text    string    `json:"text"`
	Due     time.Time `json:"due,omitzero"`
	Left    int64     `json:"left,omitempty"` // seconds
	Length  int64     `json:"-"`              // the seconds that a timer was set for
	Repeats string    `json:"repeats,omitempty"`
	Paused  bool      `json:"paused,omitempty"`
}

// Task holds the words of the scheduled task that a turn is to do.
var Task agent.Key[string]

// Due is the request that begins the turn in which a job rings. Its title starts with its kind.
func Due(title string) string { return "(The " + title + " is due.)" }

// Rang reports whether an entry is that request, for a job of that kind.
func Rang(e tape.Entry, kind string) bool {
	return e.Role == tape.User && e.Name != "" && strings.Contains(e.Text, "(The "+kind) && strings.HasSuffix(e.Text, " is due.)")
}

// Notice says what a job's notice is for. It travels in the context of its dispatch.
type Notice struct {
	Kind    string // as in a [Row]
	Insists bool   // it rings until somebody stops it
}

type noticeKey struct{}

// WithNotice marks what is dispatched under the context that it returns.
func WithNotice(ctx context.Context, n Notice) context.Context {
	return context.WithValue(ctx, noticeKey{}, n)
}

// NoticeOf gives the zero Notice for one that is no job's.
func NoticeOf(ctx context.Context) Notice {
	n, _ := ctx.Value(noticeKey{}).(Notice)
	return n
}

// Bell is the service of a peep with a speaker.
type Bell interface {
	// Ringing reports whether something rings, or did until a moment ago.
	Ringing() bool
	// Silence ends a ring and its words, and leaves music playing.
	Silence()
	// Notify says a notice of another channel in the room, and rings if it is a timer's or an alarm's.
	Notify(ctx context.Context, t *agent.Turn) error
}
