package when

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"example.com/peep/internal/lazy"
)

var (
	cronLike = lazy.Regexp(`^[\d*][\d*/,-]* [\d*][\d*/,-]* [\d*?]`)
	sunday   = strings.NewReplacer("7-7", "0", "-7/", "-7/", "-7", "-6,0", "/7", "/7", "7", "0") // crontab has two numbers for it, the library one
)

func parseCron(line string) (Rule, error) {
	const form = "give five fields, minute hour day month weekday, such as 30 7 * * 1-5"
	fields := strings.Fields(line)
	if len(fields) == 5 {
		fields[4] = sunday.Replace(fields[4])
	}
	faces, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return Rule{}, fmt.Errorf("cannot read the cron line %q (%w): %s", line, err, form)
	}
	face := faces.Next(time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC))
	if face.IsZero() {
		return Rule{}, fmt.Errorf("the cron line %q never comes, since its month has no such day: %s", line, form)
	}
	rule := Rule{Every: "on cron " + line, Gap: MaxSpan}
	for range 120 { // its minutes repeat by the hour, so two hours' worth has the least gap
		next := faces.Next(face)
		if next.IsZero() {
			break
		}
		rule.Gap, face = min(rule.Gap, next.Sub(face)), next
	}
	rule.next = func(after time.Time) time.Time {
		for face := faces.Next(civil(after)); !face.IsZero(); face = faces.Next(face) {
			if at := instant(face, after.Location()); at.After(after) {
				return at
			}
		}
		return after.AddDate(8, 0, 0) // the library looks five years ahead, and 29 February can be eight
	}
	return rule, nil
}
