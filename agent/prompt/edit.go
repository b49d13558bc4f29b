package prompt

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/command"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/limits"
	"example.com/peep/internal/safefile"
)

// draft is a file as an owner's editor sees it.
type draft struct {
	Name    string `json:"name"`
	About   string `json:"about,omitempty"`
	Text    string `json:"text"`
	Version string `json:"version"`
	Fault   string `json:"fault,omitempty"`

	path  string
	limit int // if it is below maxFile
}

func (p *plugin) editable() []draft {
	drafts := []draft{
		{Name: "SOUL.md", About: "peep's character"},
		{Name: "AGENTS.md", About: "Your instructions to peep"},
		{Name: "USER.md", About: "What peep knows about you"},
		{Name: "MEMORY.md", About: "What peep remembers"},
		{Name: "HEARTBEAT.md", About: "Standing tasks", limit: layer.MaxHeartbeat},
	}
	for _, d := range []draft{
		{Name: "IDENTITY.md", About: "peep's name and manner"},
		{Name: "TOOLS.md", About: "Your notes on peep's tools"},
		{Name: layer.NestedMemory, About: "What peep remembers"},
	} {
		if _, _, err := layer.Find(os.DirFS(p.host.Device.Home), d.Name); err == nil { // only a home that came from another agent has them
			drafts = append(drafts, d)
		}
	}
	if _, on := agent.Lookup[limits.Service](p.host); on {
		drafts = append(drafts, draft{Name: "CHILD.md", About: "peep's character for the child, if not the usual one", limit: layer.MaxChild})
	}
	return drafts
}

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{
		command.New("files", agent.Owner, func(context.Context, struct{}) (any, error) {
			var drafts []draft
			for _, d := range p.editable() {
				drafts = append(drafts, p.open(d))
			}
			return drafts, nil
		}),
		command.New("files.write", agent.Owner, p.write),
	}
}

func (p *plugin) open(d draft) draft {
	name, text, err := layer.Read(os.DirFS(p.host.Device.Home), d.Name, maxFile)
	d.Text = text
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.Fault = err.Error()
	}
	d.path = filepath.Join(p.host.Device.Home, name)
	if target, err := filepath.EvalSymlinks(d.path); err == nil {
		d.path = target // a link stays one
	}
	d.Version = fmt.Sprintf("%.8x", sha256.Sum256([]byte(d.Text)))
	return d
}

// write never replaces what its caller has not seen, such as a fact noted since.
func (p *plugin) write(_ context.Context, edit draft) (any, error) {
	editable := p.editable()
	i := slices.IndexFunc(editable, func(d draft) bool { return strings.EqualFold(d.Name, edit.Name) })
	if i < 0 {
		return nil, fmt.Errorf("%.40q cannot be edited from here: the command files lists those that can", edit.Name)
	}
	p.editing.Lock()
	defer p.editing.Unlock()
	was := p.open(editable[i])
	switch limit := cmp.Or(was.limit, maxFile); {
	case was.Fault != "":
		return nil, fmt.Errorf("%s: mend it on the device", was.Fault)
	case len(edit.Text) > limit || strings.ContainsRune(edit.Text, 0):
		return nil, fmt.Errorf("%s takes up to %d KiB of text: shorten it", was.Name, limit>>10)
	case was.Text == edit.Text: // a repeat
	case was.Version != edit.Version:
		return nil, fmt.Errorf("%s has changed since you opened it: load it again, and put your change in", was.Name)
	default:
		if err := safefile.Write(was.path, []byte(edit.Text), 0o600); err != nil {
			return nil, err
		}
	}
	return map[string]string{"version": p.open(editable[i]).Version}, nil
}
