package slash

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/console"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

const shown = 10

func (p *plugin) tape(_ context.Context, t *agent.Turn, words string) (_ string, err error) {
	entries := slices.DeleteFunc(slices.Clone(t.Prompt.History), func(e tape.Entry) bool { return e.Kind == tape.Event })
	entries = entries[max(0, len(entries)-shown):]
	if words != "" {
		if level := t.Message.Level; level < agent.Owner && !tool.Permitted(p.host, level, "search_memory") {
			return "", fmt.Errorf("%w, and so this search", tool.Forbidden("search_memory"))
		}
		entries, err = p.host.Tape().Search(words, shown)
	}
	var lines strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&lines, "%s  %.200s\n", e.Time.In(p.host.Device.Zone).Format("2006-01-02 15:04"), console.Describe(e))
	}
	return cmp.Or(lines.String(), "There is nothing."), err
}
