package when

import (
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

// FuzzParse holds that whatever repeats moves forward, also where the clocks change, and that a length reads back.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"an hour and a half", "1:02:03", "10分钟后", "every 2 hours", "tomorrow 8:00", "weekdays 7am", "every mon, fri at 2:30", "noon",
		"30 2 * * 1-7", "*/5 0-3 29 2 *", "2030-03-31T02:30:00+01:00", "2030-12-24 18:00", "24 december 6pm",
	} {
		f.Add(text, uint16(88*24))
	}
	paris, err := time.LoadLocation("Europe/Paris")
	rig.Check(f, err)
	f.Fuzz(func(t *testing.T, text string, hour uint16) {
		rig.Frugal(t, len(text))
		rule, err := Parse(text)
		if err != nil {
			rig.WantError(t, err, ": ")
			return
		}
		made := time.Date(2030, time.January, 1, int(hour), 0, 0, 0, paris)
		if due := rule.Next(made); rule.Every != "" && (!due.After(made) || !rule.Next(due).After(due) || rule.Gap <= 0) {
			t.Errorf("made %v, it is due %v and then %v, with a gap of %v", made, due, rule.Next(due), rule.Gap)
		}
		if rule.Span != 0 {
			again, err := Span(Length(rule.Span))
			rig.Check(t, err)
			rig.Equal(t, again, rule.Span)
		}
	})
}
