package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/agent/tools/internal/workspace"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/tool"
)

const (
	maxText  = 48 << 10 // bytes of a file or a page in one result
	maxShown = 8 << 10  // bytes of a change or a command that an owner is asked to read
)

// Files returns the plugin for text files in the workspace, and for peep's own instructions.
func Files() agent.Plugin { return &files{config: filesConfig{Quota: 64}} }

type filesConfig struct {
	Quota int `range:"1,65536"` // MiB
}

type files struct {
	kit
	config filesConfig
	disk   workspace.Files
}

type fileArgs struct {
	Action string `oneof:"read,write,edit,list,delete" need:""`
	Path   string
	Text   string
	Old    string `help:"edit: what text replaces; omit to append"`
	Line   int    `help:"read: first line"`
}

func (*files) Name() string  { return "files" }
func (f *files) Config() any { return &f.config }

func (f *files) Setup(host *agent.Host) error {
	f.disk.Home, f.disk.Quota = host.Device.Home, int64(f.config.Quota)<<20
	const about = "Text files in your workspace. Your own instructions are self/SOUL.md, self/AGENTS.md, self/HEARTBEAT.md, self/skills/."
	f.offer(host, risky(tool.New("file", about, agent.Owner, f.run), fileArgs.risk))
	return nil
}

// locate finds the file, and refuses what no yes could make right.
func (a fileArgs) locate() (workspace.Path, error) {
	path, err := workspace.Locate(a.Path)
	switch {
	case err != nil:
	case a.Path == "" && a.Action != "list":
		err = errors.New(`"path" is missing`)
	case a.Text == "" && (a.Action == "write" || a.Action == "edit" && a.Old == ""):
		err = errors.New(`"text" is missing`)
	case path.Self() && len(a.Old)+len(a.Text) > maxShown:
		err = fmt.Errorf("a change to %s may have %d KiB, so that the owner can read it: make several edits", path, maxShown>>10)
	}
	return path, err
}

func (a fileArgs) risk() string {
	path, err := a.locate()
	switch {
	case err != nil || !path.Self() || a.Action == "read" || a.Action == "list":
		return ""
	case a.Action == "delete":
		return fmt.Sprintf("delete %s", path)
	case a.Action == "write":
		return fmt.Sprintf("write %s with this as its whole text:\n%s", path, visible(a.Text))
	case a.Old == "":
		return fmt.Sprintf("add this to the end of %s:\n%s", path, visible(a.Text))
	}
	return fmt.Sprintf("edit %s, replacing %q with:\n%s", path, a.Old, cmp.Or(visible(a.Text), "(nothing)"))
}

func (f *files) run(_ context.Context, _ agent.Call, a fileArgs) (string, error) {
	path, err := a.locate()
	if err != nil {
		return "", err
	}
	switch a.Action {
	case "write":
		return fmt.Sprintf("Wrote %s.", path), f.disk.Write(path, a.Text)
	case "edit":
		return fmt.Sprintf("Edited %s.", path), f.disk.Edit(path, a.Old, a.Text)
	case "delete":
		return fmt.Sprintf("Deleted %s.", path), f.disk.Delete(path)
	case "list":
		lines, err := f.disk.List(path)
		return cmp.Or(strings.Join(lines, "\n"), "The folder is empty."), err
	}
	text, err := f.disk.Read(path)
	if err != nil {
		return "", err
	}
	return excerpt(text, a.Line)
}

// excerpt gives as many lines as fit in a result, and says where to go on.
func excerpt(text string, first int) (string, error) {
	var part strings.Builder
	n := 0
	for line := range strings.Lines(text) {
		if n++; n < first {
			continue
		}
		if part.Len() > 0 && part.Len()+len(line) > maxText {
			return fmt.Sprintf("%s[There is more: read from line %d.]", &part, n), nil
		}
		part.WriteString(brief.Clip(line, maxText))
	}
	if first > max(n, 1) {
		return "", fmt.Errorf("the file ends at line %d: read from an earlier one", n)
	}
	return cmp.Or(part.String(), "The file is empty."), nil
}
