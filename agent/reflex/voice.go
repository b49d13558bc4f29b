package reflex

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// mostNamed is as many names as one can listen to.
const mostNamed = 4

// voice gives the text of a reply in the device's language, or else in English.
type voice func(reply string) string

// optional replies refine a plainer one, which is better than a foreign word.
func optional(reply string) bool {
	return strings.HasPrefix(reply, "is_") || strings.HasPrefix(reply, "many_") || strings.HasSuffix(reply, "_moving") || strings.HasSuffix(reply, "_many")
}

// say fills a reply in, from pairs of a blank's name and its text.
func (v voice) say(reply string, blanks ...string) string {
	pairs := make([]string, len(blanks))
	for i := 0; i < len(blanks); i += 2 {
		pairs[i], pairs[i+1] = "{"+blanks[i]+"}", blanks[i+1]
	}
	return strings.NewReplacer(pairs...).Replace(v(reply))
}

// either names the first of the replies that the language has.
func (v voice) either(refined, plain string) string {
	if v(refined) != "" {
		return refined
	}
	return plain
}

// list joins with commas, and last with "and" or "or".
func (v voice) list(joint string, parts []string) (text string) {
	for i, part := range parts {
		switch i {
		case 0:
			text = part
		case len(parts) - 1:
			text = v.say(joint, "a", text, "b", part)
		default:
			text = v.say("comma", "a", text, "b", part)
		}
	}
	return text
}

// few lists the first names, and counts the rest.
func (v voice) few(names []string) string {
	if len(names) > mostNamed+1 {
		names = append(names[:mostNamed:mostNamed], v.say("more", "count", strconv.Itoa(len(names)-mostNamed)))
	}
	return v.list("and", names)
}

func (v voice) length(d time.Duration) string {
	var parts []string
	d = max(d.Round(time.Second), time.Second)
	for i, unit := range []time.Duration{time.Hour, time.Minute, time.Second} {
		reply, n := []string{"hours", "minutes", "seconds"}[i], int(d/unit)
		d %= unit
		if n == 1 {
			reply = strings.TrimSuffix(reply, "s")
		}
		if n > 0 {
			parts = append(parts, v.say(reply, "count", strconv.Itoa(n)))
		}
	}
	for len(parts) > 1 {
		parts = append([]string{v.say("beside", "a", parts[0], "b", parts[1])}, parts[2:]...)
	}
	return parts[0]
}

// nth is a word of a reply that is a list, such as the months.
func (v voice) nth(reply string, i int) string {
	if words := strings.Fields(v(reply)); i < len(words) {
		return words[i]
	}
	return strconv.Itoa(i + 1)
}

func (v voice) clock(t time.Time) string {
	return v.say("clock", "hour", strconv.Itoa(t.Hour()), "hour12", t.Format("3"), "minute", t.Format("04"), "half", v.nth("halves", t.Hour()/12))
}

func (v voice) dated(reply string, t time.Time) string {
	return v.say(reply, "time", v.clock(t), "weekday", v.nth("weekdays", int(t.Weekday())),
		"month", v.nth("months", int(t.Month())-1), "day", strconv.Itoa(t.Day()), "year", strconv.Itoa(t.Year()))
}

// value puts a device's value into words.
func (v voice) value(value any, unit string) string {
	n, number := value.(float64)
	if !number {
		return cmp.Or(v("is_"+fmt.Sprint(value)), fmt.Sprint(value))
	}
	text := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(n, 'f', 2, 64), "0"), ".")
	switch {
	case unit == "%":
		return v.say("percent", "value", text)
	case strings.HasPrefix(unit, "°"):
		return v.say("degrees", "value", text)
	}
	return strings.TrimSpace(text + " " + unit)
}

func capital(text string) string {
	if len(text) > 1 && text[0] >= 'a' && text[0] <= 'z' && (text[1] < 'A' || text[1] > 'Z') { // not iPad
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// then puts one sentence after another.
func (v voice) then(first, next string) string {
	if first == "" || next == "" {
		return first + next
	}
	return v.say("beside", "a", first, "b", capital(next))
}
