package skills

import (
	"fmt"
	"strings"

	"example.com/peep/internal/layer"
	"example.com/peep/internal/tokens"
)

const (
	share  = 8 // the layer gets an eighth of the context
	header = "# Skills\nWhen one of these fits, first read it with the skill tool, then follow it."
)

// summarise writes the layer in at most room tokens, of which bodies may take
// half. Its notes say what did not fit.
func summarise(skills []skill, room int) (text string, notes []string) {
	var bodies string
	var listed []skill
	for _, s := range skills {
		if s.unlisted {
			continue
		}
		if s.always {
			body := fmt.Sprintf("\n\n# Skill: %s\n%s", s.name, s.body)
			if tokens.Text(bodies)+tokens.Text(body) <= room/2 {
				bodies += body
				continue
			}
			notes = append(notes, s.name+" is too long to be always in the prompt, so it is read on demand: shorten it")
		}
		listed = append(listed, s)
	}
	if len(listed) == 0 {
		return strings.TrimSpace(bodies), notes
	}
	room -= tokens.Text(bodies)
	for _, width := range []int{350, 100, 40, 15, 0} { // the spec allows a description 1,024 characters
		if text = index(listed, width); tokens.Text(text) <= room {
			return text + bodies, notes
		}
	}
	return layer.Clip(text, room) + bodies, append(notes, "not every skill's name fits in an eighth of the context: remove some")
}

// index gives each skill a line, with width tokens for its description.
func index(skills []skill, width int) string {
	lines := []string{header}
	for _, s := range skills {
		line := "- " + s.name
		if width > 0 {
			line += ": " + shorten(s.description, width)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func shorten(text string, width int) string {
	if kept := layer.Clip(text, width); kept != text {
		return kept + "…"
	}
	return text
}
