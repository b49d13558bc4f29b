package schedule

import (
	"errors"
	"strings"
	"time"
)

const clockFace = "15:04"

// hours is a part of every day, which may run over midnight. Its zero value is no time at all.
type hours struct{ from, until string }

func parseHours(text string) (hours, error) {
	if text == "" || strings.EqualFold(text, "off") {
		return hours{}, nil
	}
	first, last, _ := strings.Cut(strings.ReplaceAll(text, " ", ""), "-")
	from, err1 := time.Parse(clockFace, first)
	until, err2 := time.Parse(clockFace, last)
	if err1 != nil || err2 != nil {
		return hours{}, errors.New("heartbeat.quiet cannot be read: give hours such as 22:00-07:00, or off")
	}
	return hours{from.Format(clockFace), until.Format(clockFace)}, nil
}

// has is true of any time from a clock that is not set, which may be the middle of the night.
func (h hours) has(t time.Time) bool {
	now := t.Format(clockFace)
	switch {
	case h.from == h.until:
		return false
	case h.from < h.until:
		return unset(t) || h.from <= now && now < h.until
	}
	return unset(t) || h.from <= now || now < h.until
}
