package layer

import (
	"slices"
	"strings"
)

// NestedMemory is where nanobot keeps MEMORY.md.
const NestedMemory = "memory/MEMORY.md"

// foreign are nanobot's and OpenClaw's names for peep's tools. A plain word counts only as code.
var foreign = []struct {
	own   string
	names []string
}{
	{"shell", []string{"`exec`"}},
	{"file", []string{"read_file", "write_file", "edit_file", "apply_patch", "list_dir"}},
	{"schedule", []string{"`cron`"}},
	{"task", []string{"`spawn`", "sessions_spawn"}},
	{"search_memory", []string{"memory_search", "memory_get"}},
}

// Glossary is a line to follow a text that was written for another agent's tools, or "".
func Glossary(text string) string {
	var hints []string
	for _, tool := range foreign {
		if used := slices.DeleteFunc(slices.Clone(tool.names), func(name string) bool { return !strings.Contains(text, name) }); len(used) > 0 {
			hints = append(hints, "`"+tool.own+"` for "+strings.Join(used, " or "))
		}
	}
	if len(hints) == 0 {
		return ""
	}
	return "\n\n(Your tools have other names. Where you have it, use " + strings.Join(hints, "; ") + ".)"
}
