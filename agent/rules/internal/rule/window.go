package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/internal/when"
)

// Window is a part of some days. One that runs past midnight belongs to the day on which it starts.
type Window struct {
	from, until *Time // nil for all day
	usual       bool  // "night" or "day", which have hours for a peep that does not know where it is
	days        *when.Rule
}

func parseWindow(hours, days string) (*Window, error) {
	w := &Window{}
	if days != "" {
		weekly, err := when.Parse("every " + days + " 0:00")
		if err != nil || weekly.Span > 0 {
			return nil, fmt.Errorf("%.40q names no days: write them like weekdays, weekends or mon, wed", days)
		}
		w.days = &weekly
	}
	text := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(hours), "between "), "from ")
	switch strings.TrimPrefix(text, "at ") {
	case "":
		return w, nil
	case "night", "dark":
		text, w.usual = "sunset-sunrise", true
	case "day", "daytime":
		text, w.usual = "sunrise-sunset", true
	}
	text = strings.NewReplacer(" to ", "-", " and ", "-", " until ", "-", "–", "-").Replace(text)
	for i, r := range text { // a dash may also be an offset's
		if r == '-' {
			if w.from, w.until = edge(text[:i]), edge(text[i+1:]); w.from != nil && w.until != nil {
				return w, nil
			}
		}
	}
	return nil, fmt.Errorf("%.40q is no part of the day: write it like 22:00-07:00, sunset-23:00, night or day", hours)
}

// edge is a time that comes once every day, or nil.
func edge(text string) *Time {
	t, err := parseTime(strings.Replace(strings.TrimSpace(text), "24:00", "0:00", 1))
	if err != nil || t.sun == "" && t.clock() == "" {
		return nil
	}
	return t
}

// clock is its time of day, if that is all there is to it.
func (t *Time) clock() string {
	if clock, daily := strings.CutPrefix(t.calendar.Every, "every day at "); daily {
		return clock
	}
	return ""
}

func (w *Window) needsSun() bool { return w.from != nil && !w.usual && w.from.sun+w.until.sun != "" }

func (w *Window) edges(location []float64) (from, until *Time) {
	if w.from == nil {
		return edge("0:00"), edge("0:00")
	}
	if w.usual && len(location) == 0 {
		hours := map[string]string{"sunset": "20:00", "sunrise": "7:00"}
		return edge(hours[w.from.sun]), edge(hours[w.until.sun])
	}
	return w.from, w.until
}

// Has reports whether a moment lies in the window, by the clock of its own zone.
func (w *Window) Has(now time.Time, location []float64) bool {
	if w.needsSun() && len(location) == 0 {
		return false
	}
	from, until := w.edges(location)
	return slices.ContainsFunc([]int{-2, -1, 0, 1}, func(days int) bool { // the sun may set after midnight
		day, next := noon(now, days), noon(now, days+1)
		start, _ := from.on(day, location)
		end, _ := until.on(day, location)
		// sunset-22:00 is empty when the sun sets at 22:10; it does not last until tomorrow.
		overnight := cmp.Or(from.sun, until.sun) == "" || from.evening(start) && !until.evening(end)
		if overnight && !end.After(start) {
			end, _ = until.on(next, location)
		}
		return !now.Before(start) && now.Before(end) && (w.days == nil || w.days.Next(eve(day)).Before(day))
	})
}

func (t *Time) evening(at time.Time) bool { return t.sun == "sunset" || t.sun == "" && at.Hour() >= 12 }
