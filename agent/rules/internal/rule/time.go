package rule

import (
	"fmt"
	"strings"
	"time"

	"example.com/peep/agent/rules/internal/sun"
	"example.com/peep/internal/when"
)

// Time is a moment that comes round: by the calendar, at an interval, or by the sun.
type Time struct {
	calendar when.Rule
	sun      string        // sunrise or sunset
	offset   time.Duration // from that
}

func parseTime(text string) (*Time, error) {
	text = strings.ToLower(text)
	if t, found, err := parseSun(text); found {
		return t, err
	}
	calendar, err := when.Parse(text)
	if err == nil && calendar.Every == "" && calendar.Span == 0 {
		calendar, err = when.Parse("every " + text)
	}
	if err != nil || calendar.Every == "" || calendar.Gap < time.Minute {
		return nil, fmt.Errorf("%.40q is no time that comes round: write it like 7:00, weekdays 7am, every 2 hours or 30m before sunset", text)
	}
	return &Time{calendar: calendar}, nil
}

// parseSun reads "sunset", "sunset+1h" and "30 minutes before sunrise".
func parseSun(text string) (t *Time, found bool, err error) {
	for _, event := range []string{"sunrise", "sunset"} {
		before, after, found := strings.Cut(text, event)
		if !found {
			continue
		}
		t, rest := &Time{sun: event}, strings.TrimSpace(strings.TrimPrefix(before, "at ")+after)
		if rest == "" {
			return t, true, nil
		}
		length := strings.TrimSuffix(strings.TrimSuffix(strings.TrimLeft(rest, "+- "), " before"), " after")
		if t.offset, err = when.Span(length); err != nil || t.offset > 12*time.Hour || length == rest {
			return nil, true, fmt.Errorf("cannot read %.40q: write it like %s or 30m before %[2]s, within 12 hours; days go under if", text, event)
		}
		if rest[0] == '-' || strings.HasSuffix(rest, " before") {
			t.offset = -t.offset
		}
		return t, true, nil
	}
	return nil, false, nil
}

// Interval reports whether it counts elapsed time, and not the calendar's.
func (t *Time) Interval() bool { return t.calendar.Span > 0 }

// Next is its first occurrence after a moment, in that moment's zone. With no location the sun has none.
func (t *Time) Next(after time.Time, location []float64) (at time.Time, ok bool) {
	switch {
	case t.Interval():
		return after.Truncate(t.calendar.Span).Add(t.calendar.Span), true // so that a restart keeps the beat
	case t.sun == "":
		at = t.calendar.Next(after)
		return at, at.After(after)
	}
	for days := -1; days <= 366 && len(location) == 2; days++ { // a polar night is long
		if at, ok = t.on(noon(after, days), location); ok && at.After(after) {
			return at, true
		}
	}
	return time.Time{}, false
}

func noon(t time.Time, daysOn int) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day()+daysOn, 12, 0, 0, 0, t.Location())
}

// on is the time on one day. It is not ok if the sun stays up or down.
func (t *Time) on(noon time.Time, location []float64) (at time.Time, ok bool) {
	if t.sun == "" {
		return t.calendar.Next(eve(noon)), true
	}
	at, set, ok := sun.Times(noon, location[0], location[1])
	if t.sun == "sunset" {
		at = set
	}
	return at.Add(t.offset), ok
}

// eve is the last second before the day of that noon.
func eve(noon time.Time) time.Time {
	return time.Date(noon.Year(), noon.Month(), noon.Day()-1, 23, 59, 59, 0, noon.Location())
}
