package when

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/peep/internal/lazy"
)

const (
	month   = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?\b`
	weekday = `(sun|mon|tue|wed|thu|fri|sat)(?:s|r|rs|(?:s|nes|rs|ur)?day(s)?)?`
	ordinal = `(\d\d?)(?:st|nd|rd|th)?`
)

var (
	isoDate   = lazy.Regexp(`\b(\d{4})[-/](\d\d?)[-/](\d\d?)(?:t|\b)`)
	dayMonth  = lazy.Regexp(`(?:^| )` + ordinal + ` (?:of )?` + month + `(?:,? (\d{4}))?`)
	monthDay  = lazy.Regexp(`\b` + month + ` ` + ordinal + `(?:,? (\d{4}))?(?:[ ,]|$)`)
	daysAhead = lazy.Regexp(`\bin (\d{1,3}) (day|week)s?\b`)
	weekdays  = lazy.Regexp(`\b` + weekday + `(?:(?: ?- ?| to | through )` + weekday + `)?\b`)
	amPM      = lazy.Regexp(`(\d) ([ap]m)\b`) // joined, so that the 7 of "3 march 7 pm" is no date
	clockTime = lazy.Regexp(`\b(\d\d?)(?:[:.](\d\d)(?::(\d\d))?)? ?(am|pm)?\b`)

	spelling = strings.NewReplacer("a.m.", "am", "p.m.", "pm", "a.m", "am", "p.m", "pm", "o'clock", "", "everyday", "daily",
		"day after tomorrow", "in 2 days", "tonight", "today night", "weekdays", "mon-fri", "weekday", "mon-fri",
		"weekends", "sat-sun", "weekend", "sat-sun")
	partsOfDay = map[string]int{"morning": 8, "noon": 12, "midday": 12, "afternoon": 15, "evening": 18, "night": 21, "midnight": 24}
	fillers    = []string{"at", "on", "in", "the", "this", "and", "for", "day", "week"}
)

// calendar is a day and a time of day, as far as they have been read.
type calendar struct {
	rest string // not yet read

	year, month, date int
	ahead             int  // days from today
	counted           bool // ahead is given
	days              []int
	repeats, notToday bool
	time              time.Duration // since midnight
}

func parseCalendar(text string) (Rule, error) {
	c := calendar{rest: amPM().ReplaceAllString(digits(spelling.Replace(text)), "$1$2")}
	c.readDate()
	c.readWeekdays()
	clock := c.take(clockTime())
	part, known := c.readWords()
	dated := c.month > 0 || c.counted
	switch {
	case !known || c.repeats && dated || clock == nil && part == 0 && !dated && !c.repeats && c.days == nil:
		return Rule{}, fmt.Errorf("cannot read the time %q: write it like 10 minutes, 7:30pm, tomorrow 8:00, friday 9am, "+
			"2030-12-24 18:00, weekdays 7:00, every 2 hours, or as five-field cron", text)
	case !c.setTime(clock, part):
		return Rule{}, fmt.Errorf("%q is no time of day: give one from 0:00 to 23:59", text)
	case c.month > 0 && int(c.dateIn(cmp.Or(c.year, 2000)).Month()) != c.month:
		return Rule{}, fmt.Errorf("%q is no day of the calendar: give it as year-month-day", text)
	case c.repeats:
		return c.weekly(), nil
	}
	return Rule{next: c.next}, nil
}

// take removes the first match from what is left to read.
func (c *calendar) take(re *regexp.Regexp) []string {
	m := re.FindStringSubmatch(c.rest)
	if m != nil {
		at := re.FindStringIndex(c.rest)
		c.rest = c.rest[:at[0]] + " " + c.rest[at[1]:]
	}
	return m
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // a group that did not match is 0
	return n
}

// place counts from 0 to a three-letter name among a pattern's choices.
func place(pattern, name string) int { return strings.Index(pattern, name) / 4 }

func (c *calendar) readDate() {
	if m := c.take(isoDate()); m != nil {
		c.year, c.month, c.date = number(m[1]), cmp.Or(number(m[2]), 13), number(m[3])
	} else if m := c.take(monthDay()); m != nil {
		c.year, c.month, c.date = number(m[3]), place(month, m[1])+1, number(m[2])
	} else if m := c.take(dayMonth()); m != nil {
		c.year, c.month, c.date = number(m[3]), place(month, m[2])+1, number(m[1])
	} else if m := c.take(daysAhead()); m != nil {
		c.ahead, c.counted = number(m[1])*int(units[m[2]]/day), true
	}
}

func (c *calendar) readWeekdays() {
	for m := c.take(weekdays()); m != nil; m = c.take(weekdays()) {
		first, last := place(weekday, m[1]), place(weekday, cmp.Or(m[3], m[1]))
		for i := range (last-first+7)%7 + 1 {
			c.days = append(c.days, (first+i)%7)
		}
		c.repeats = m[2] != "" || len(c.days) > 1
	}
}

// readWords reads all that is left. It returns the hour of a word such as "evening".
func (c *calendar) readWords() (part int, known bool) {
	for w := range strings.FieldsSeq(strings.NewReplacer(",", " ", "/", " ").Replace(c.rest)) {
		switch {
		case w == "today":
			c.counted = true
		case w == "tomorrow":
			c.ahead, c.counted = 1, true
		case (w == "this" || w == "next") && c.days != nil:
			c.repeats, c.notToday = false, w == "next"
		case w == "week" && c.days == nil:
			return 0, false
		case w == "every", w == "each", w == "daily", w == "weekly" && c.days != nil:
			c.repeats = true
		case partsOfDay[w] > 0:
			part = partsOfDay[w]
		case !slices.Contains(fillers, w):
			return 0, false
		}
	}
	return part, true
}

func (c *calendar) setTime(clock []string, part int) bool {
	if clock == nil {
		c.time = time.Duration(cmp.Or(part, 9)) * time.Hour
		return true
	}
	hour, minute, second, half := number(clock[1]), number(clock[2]), number(clock[3]), clock[4]
	switch night := part >= partsOfDay["night"]; {
	case night && half != "pm" && hour%12 < 5 && hour <= 12: // the small hours belong to the evening before
		hour = 24 + hour%12
	case hour > 23:
		return false
	case hour < 12 && (half == "pm" || half == "" && part > 12):
		hour += 12
	case hour == 12 && half == "am":
		hour = 0
	}
	c.time = time.Duration(hour*3600+minute*60+second) * time.Second
	return minute < 60 && second < 60
}

func (c *calendar) dateIn(year int) time.Time {
	return time.Date(year, time.Month(c.month), c.date, 0, 0, 0, 0, time.UTC)
}

func (c *calendar) next(made time.Time) time.Time {
	on := func(date time.Time) time.Time { return instant(date.Add(c.time), made.Location()) }
	today := civil(made).Truncate(day)
	switch {
	case c.year > 0:
		return on(c.dateIn(c.year))
	case c.counted:
		date := today.AddDate(0, 0, c.ahead)
		if c.ahead > 0 && c.ahead%7 == 0 && c.days != nil { // "in 2 weeks on monday" is in that week, which starts on one
			date = date.AddDate(0, 0, (c.days[0]+6)%7-(int(date.Weekday())+6)%7)
		}
		return on(date)
	}
	date := today.Add(-day) // its night may not be over
	if c.notToday {
		date = today.Add(day)
	}
	for !c.fits(date) || !on(date).After(made) {
		date = date.Add(day)
	}
	return on(date)
}

func (c *calendar) fits(date time.Time) bool {
	if c.month > 0 {
		return int(date.Month()) == c.month && date.Day() == c.date
	}
	return c.days == nil || slices.Contains(c.days, int(date.Weekday()))
}

func (c *calendar) weekly() Rule {
	slices.Sort(c.days)
	var names []string
	for _, d := range slices.Compact(slices.Clone(c.days)) {
		names = append(names, time.Weekday(d).String())
	}
	days := strings.Join(names, ", ")
	if len(names)%7 == 0 {
		days = "day"
	} else if slices.Equal(c.days, []int{1, 2, 3, 4, 5}) {
		days = "weekday"
	}
	return Rule{Every: "every " + days + time.Time{}.Add(c.time).Format(" at 15:04"), Gap: day, next: c.next}
}
