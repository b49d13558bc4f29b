package wire

import "strings"

const thinkOpen, thinkClose = "<think>", "</think>"

// muse keeps text that may be thinking, and returns what is known not to be.
func (a *answer) muse(text string) string {
	from := max(0, a.mused.Len()-len(thinkClose)) // the tag may be split
	a.mused.WriteString(text)
	if _, rest, closed := strings.Cut(a.mused.String()[from:], thinkClose); closed {
		a.musing = false
		return rest
	}
	if a.thought.Len() > 0 { // the server now sends thinking apart
		return a.unmuse()
	}
	return ""
}

// unmuse gives back what was no thinking after all.
func (a *answer) unmuse() string {
	defer a.mused.Reset()
	a.musing = false
	return a.mused.String()
}

// unopened reports whether the text closed a <think> that it did not open.
func (a *answer) unopened() bool {
	before, _, closed := strings.Cut(a.mused.String()+a.text.String(), thinkClose)
	return closed && !strings.Contains(before, thinkOpen) && a.thought.Len() == 0
}
