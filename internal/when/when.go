// Package when reads a time as people and small models write it, such as
// "10 minutes", "tomorrow 8:00", "weekdays 7am" or a line of cron.
package when

import (
	"fmt"
	"strings"
	"time"
)

const (
	maxText = 100 // bytes
	day     = 24 * time.Hour
)

// Rule says when something is due, counted from the moment at which it was asked for.
type Rule struct {
	Span  time.Duration // set if it measures elapsed time, and so needs no calendar
	Every string        // set if it repeats: how, in words
	Gap   time.Duration // the least time between two repeats

	next func(time.Time) time.Time
}

// Next is when a rule made at that time, in that zone, is first due. Only a
// rule that names its day can be due before it was made.
func (r Rule) Next(made time.Time) time.Time {
	if r.Span > 0 {
		return made.Add(r.Span)
	}
	return r.next(made)
}

// Parse reads a rule. Its errors say what to write instead.
func Parse(text string) (Rule, error) {
	if len(text) > maxText {
		return Rule{}, fmt.Errorf("the time has %d bytes and the limit is %d: give only the time, such as tomorrow 8:00", len(text), maxText)
	}
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if at, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return Rule{next: func(made time.Time) time.Time { return at.In(made.Location()) }}, nil
	}
	if cronLike().MatchString(text) {
		return parseCron(text)
	}
	if span, err := Span(text); err == nil {
		return Rule{Span: span}, nil
	}
	if rest, ok := strings.CutPrefix(strings.Replace(text, "hourly", "every hour", 1), "every "); ok {
		for _, length := range []string{rest, "1 " + rest} {
			if span, err := Span(length); err == nil && length != "1 day" { // that one is the calendar's
				return Rule{Span: span, Every: "every " + Length(span), Gap: span}, nil
			}
		}
	}
	return parseCalendar(text)
}

// civil is what a wall clock shows at t, as a time in UTC, where no hour is skipped or repeated.
func civil(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// instant is the first moment at which the zone's clocks show at least face:
// the earlier of a time that comes twice, and the end of an hour that is skipped.
func instant(face time.Time, zone *time.Location) time.Time {
	offsetAt := func(t time.Time) time.Duration { return civil(t.In(zone)).Sub(t) }
	early := face.Add(-offsetAt(face.Add(-day))).In(zone)
	for _, t := range []time.Time{early, face.Add(-offsetAt(face.Add(day))).In(zone)} {
		if civil(t).Equal(face) {
			return t
		}
	}
	change, _ := early.ZoneBounds()
	return change
}
