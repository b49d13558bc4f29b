package when

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/peep/internal/lazy"
)

// MaxSpan is the longest length of time.
const MaxSpan = 366 * day

var (
	stopwatch = lazy.Regexp(`^(\d+):(\d\d):(\d\d)$`)
	spanPart  = lazy.Regexp(`^(\d*\.?\d+)[ -]?([a-z]+|\p{Han}+)[ ,]*(?:and )?`)
	spanEdges = lazy.Regexp(`^(in |after |for |pt|\+)|( from now| later|后)$`)
	andAHalf  = lazy.Regexp(`(\d+) (?:and 1 half (\w+)|(\w+) and 1 half)`)
	word      = lazy.Regexp(`\b[a-z]+(-five)?\b`)

	numbers = map[string]string{
		"a": "1", "an": "1", "one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7",
		"eight": "8", "nine": "9", "ten": "10", "eleven": "11", "twelve": "12", "fifteen": "15", "twenty": "20",
		"twenty-five": "25", "thirty": "30", "forty": "40", "forty-five": "45", "fifty": "50", "sixty": "60", "ninety": "90",
	}
	units = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second, "秒": time.Second, "秒钟": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute, "分": time.Minute, "分钟": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour, "小时": time.Hour, "个小时": time.Hour,
		"d": day, "day": day, "天": day, "w": 7 * day, "week": 7 * day,
	}
)

// Span reads a length of time, such as "1h30m" or "an hour and a half".
func Span(text string) (time.Duration, error) {
	rest := spanEdges().ReplaceAllString(digits(strings.ToLower(strings.TrimSpace(text))), "")
	rest = andAHalf().ReplaceAllString(stopwatch().ReplaceAllString(rest, "${1}h${2}m${3}s"), "$1.5 $2$3")
	rest = strings.Replace(rest, "half 1 ", "0.5 ", 1)
	var seconds float64
	for m := spanPart().FindStringSubmatch(rest); m != nil && unit(m[2]) > 0; m = spanPart().FindStringSubmatch(rest) {
		n, _ := strconv.ParseFloat(m[1], 64) // too large is infinite, and refused below
		seconds += n * unit(m[2]).Seconds()
		rest = rest[len(m[0]):]
	}
	if rest != "" || seconds < 1 || seconds > MaxSpan.Seconds() {
		return 0, fmt.Errorf("%.40q is no length of time from a second to a year: give numbers with units, such as 90 seconds or 1h 30m", text)
	}
	return time.Duration(seconds+0.5) * time.Second, nil
}

func unit(name string) time.Duration {
	if len(name) > 2 {
		name = strings.TrimSuffix(name, "s")
	}
	return units[name]
}

func digits(text string) string {
	return word().ReplaceAllStringFunc(text, func(w string) string {
		if n, ok := numbers[w]; ok {
			return n
		}
		return w
	})
}

// Length puts a length of time in words, to the second.
func Length(d time.Duration) string {
	d = d.Round(time.Second)
	var parts []string
	for _, name := range []string{"day", "hour", "minute", "second"} {
		if n := d / units[name]; n == 1 {
			parts = append(parts, "1 "+name)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", n, name))
		}
		d %= units[name]
	}
	if parts == nil {
		return "0 seconds"
	}
	return strings.Join(parts, " ")
}
