package when

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"example.com/peep/internal/rig"
)

const layout = "2006-01-02 15:04:05"

func at(t *testing.T, zone, face string) time.Time {
	t.Helper()
	loc, err := time.LoadLocation(zone)
	rig.Check(t, err)
	when, err := time.ParseInLocation(layout, face, loc)
	rig.Check(t, err)
	return when
}

func TestForms(t *testing.T) {
	friday := at(t, "Europe/Paris", "2030-06-14 12:00:00")
	for want, forms := range map[string]string{
		"2030-06-14 12:10:00":                                  "10m|10 minutes| In 10 Mins |ten minutes from now|PT10M|00:10:00|600s|10-minute|10分钟后",
		"2030-06-14 12:30:00":                                  "half an hour|0.5h|12:30pm|12.30",
		"2030-06-14 13:30:00":                                  "1h30m|1 hour 30 minutes|1 hour, and 30 minutes|an hour and a half|one and a half hours|1:30 PM",
		"2030-06-14 19:00:00":                                  "7pm|7 p.m.|at 19:00|19|tonight at 7|today 7pm|friday 7pm|seven o'clock in the evening|2030-06-14T17:00:00Z",
		"2030-06-15 00:00:00":                                  "midnight|12am|0:00",
		"2030-06-15 01:00:00":                                  "tonight at 1|1am",
		"2030-06-15 07:30:00":                                  "7:30|7:30am|07:30 tomorrow|sat 7:30|2030-06-15 07:30|2030-06-15T07:30:00|June 15th, 7:30|15 june 7:30|7:30 15 jun 2030|7:30 June 15",
		"2030-06-15 08:00:00":                                  "tomorrow 8:00|tomorrow morning|this weekend at 8|next weekend 8:00|Tomorrow at 8 AM|Saturday, 2030-06-15 8:00",
		"2030-06-15 12:00:00":                                  "noon|12pm|in a day",
		"2030-06-16 09:00:00":                                  "in 2 days at 9am|the day after tomorrow|sunday",
		"2030-06-21 09:00:00":                                  "friday 9am|on Fri at 9|in 1 week at 9",
		"2030-06-21 19:00:00":                                  "next friday 7pm",
		"2030-06-24 09:00:00":                                  "in 2 weeks on monday",
		"2031-03-03 19:00:00":                                  "3 march 7 pm|march 3 7 pm",
		"2030-06-14 08:00:00":                                  "today 8:00",
		"2031-01-02 09:00:00":                                  "jan 2|2nd of January|2031/1/2",
		"2032-02-29 09:00:00":                                  "29 february",
		"2030-06-17 07:00:00 every weekday at 07:00":           "weekdays 7:00|every weekday at 7am|7am on weekdays|mon-fri 7:00|Monday to Friday at 7",
		"2030-06-17 09:00:00 every weekday at 09:00":           "weekdays",
		"2030-06-15 08:00:00 every day at 08:00":               "every day at 8|daily 8:00|every morning|8am everyday",
		"2030-06-15 09:00:00 every day at 09:00":               "every day",
		"2030-06-15 10:00:00 every Sunday, Saturday at 10:00":  "weekends 10am",
		"2030-06-18 18:00:00 every Tuesday at 18:00":           "tuesdays 6pm|every tues evening|weekly on tuesday 18:00",
		"2030-06-17 06:00:00 every Monday, Wednesday at 06:00": "mon, wed 6:00|every wednesday and monday at 6",
		"2030-06-14 13:00:00 every 1 hour":                     "hourly|every hour|every 60 minutes",
		"2030-06-17 07:30:00 on cron 30 7 * * 1-5":             "30  7 * * 1-5",
		"2030-06-16 07:00:00 on cron 0 7 * * 7":                "0 7 * * 7",
		"2030-06-15 07:00:00 on cron 0 7 * * 6-7":              "0 7 * * 6-7",
		"2030-07-01 00:00:00 on cron 0 0 1 jul *":              "0 0 1 JUL *",
	} {
		for form := range strings.SplitSeq(forms, "|") {
			if rule, err := Parse(form); err != nil {
				t.Errorf("%q: %v", form, err)
			} else if got := strings.TrimSpace(rule.Next(friday).Format(layout) + " " + rule.Every); got != want {
				t.Errorf("%q is %s, want %s", form, got, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, forms := range map[string]string{
		"write it like": "|soon|next week|every month|every 2 days at 9|7pm and 8pm|-5 minutes|0 minutes|9999999999999999999999 days|" +
			"every tomorrow|7pm UTC|2 months|10 ms|600|3 marbles",
		"0:00 to 23:59":  "25:00|7:61|tomorrow 99",
		"year-month-day": "2030-02-30 8:00|2030-13-01|2030-00-10|june 31|2030-01-00|feb 29 2031",
		"five fields":    "61 * * * *|0 0 7 * * *|0 7 *|*/0 * * * *|0 7 * * 8",
		"never comes":    "0 0 30 2 *",
		"limit is 100":   strings.Repeat("1m ", 40),
	} {
		for form := range strings.SplitSeq(forms, "|") {
			t.Run(form, func(t *testing.T) {
				_, err := Parse(form)
				rig.WantError(t, err, want)
			})
		}
	}
}

// Vixie cron would want both in the last two. Stored jobs depend on this reading.
func TestCronTakesTheDayOfTheMonthOrTheWeekday(t *testing.T) {
	for form, want := range map[string]string{
		"0 9 15 * mon":   "Sat 15, Mon 17, Mon 24",
		"0 9 */10 * mon": "Mon 17, Fri 21, Mon 24",
		"0 9 15 * */4":   "Sat 15, Sun 16, Thu 20",
	} {
		rule, err := Parse(form)
		rig.Check(t, err)
		var got []string
		for now := at(t, "UTC", "2030-06-14 12:00:00"); len(got) < 3; {
			now = rule.Next(now)
			got = append(got, now.Format("Mon 2"))
		}
		rig.Equal(t, strings.Join(got, ", "), want)
	}
}

func TestDaylightSaving(t *testing.T) {
	for _, c := range []struct{ zone, from, form, want string }{
		{"Europe/Paris", "2030-03-30 12:00:00", "daily 2:30", "31 03:00+02, 01 02:30+02"},
		{"Europe/Paris", "2030-03-31 01:20:00", "*/30 * * * *", "31 01:30+01, 31 03:00+02, 31 03:30+02"},
		{"Europe/Paris", "2030-03-30 12:00:00", "tomorrow 2:30", "31 03:00+02"},
		{"Europe/Paris", "2030-03-30 12:00:00", "24 hours", "31 13:00+02"},
		{"Europe/Paris", "2030-10-26 12:00:00", "daily 2:30", "27 02:30+02, 28 02:30+01"},
		{"Europe/Paris", "2030-10-27 01:30:00", "0 * * * *", "27 02:00+02, 27 03:00+01"},
		{"America/New_York", "2030-11-02 12:00:00", "30 1 * * *", "03 01:30-04, 04 01:30-05"},
		{"America/Santiago", "2030-09-07 12:00:00", "0 0 * * *", "08 01:00-03, 09 00:00-03"},
		{"Australia/Lord_Howe", "2030-10-05 12:00:00", "daily 2:15", "06 02:30+11, 07 02:15+11"},
	} {
		rule, err := Parse(c.form)
		rig.Check(t, err)
		var got []string
		for now := at(t, c.zone, c.from); len(got) <= strings.Count(c.want, ","); {
			now = rule.Next(now)
			got = append(got, now.Format("02 15:04-07"))
		}
		rig.Equal(t, strings.Join(got, ", "), c.want)
	}
}

// The years run past 2037, where zone files give way to a rule, and take in a leap year's end.
func TestADailyRuleFiresOnceOnEachDate(t *testing.T) {
	for _, zone := range []string{"Europe/Paris", "America/New_York", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati", "Africa/Casablanca", "UTC"} {
		for _, form := range []string{"daily 0:00", "daily 1:30", "30 2 * * *", "30 23 * * *"} {
			rule, err := Parse(form)
			rig.Check(t, err)
			now := rule.Next(at(t, zone, "2036-01-01 12:00:00"))
			for range 6 * 366 {
				next := rule.Next(now)
				if civil(next).Truncate(day).Sub(civil(now).Truncate(day)) != day {
					t.Fatalf("%s in %s: %v follows %v", form, zone, next, now)
				}
				now = next
			}
		}
	}
}

func TestAnyJumbleIsRefusedOrComesDue(t *testing.T) {
	parts := strings.Fields("every in at next 0 1 7 12 29 31 99 2030-02-28 7:30 pm feb mon fridays - * */5 , tomorrow night day minutes half and a")
	random, now, read := rand.New(rand.NewPCG(1, 2)), at(t, "Europe/Paris", "2030-01-14 12:00:00"), 0
	for range 20000 {
		var form string
		for range 1 + random.IntN(5) {
			form += parts[random.IntN(len(parts))] + " "
		}
		if rule, err := Parse(form); err == nil {
			if read++; rule.Next(now).Before(now.Add(-day)) || rule.Every != "" && !rule.Next(now).After(now) {
				t.Fatalf("%q is due at %v", form, rule.Next(now))
			}
		}
	}
	if read < 1000 {
		t.Errorf("only %d forms were read", read)
	}
}
