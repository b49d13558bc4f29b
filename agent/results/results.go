// Package results keeps a large tool result out of the conversation. The model
// gets its start, and a tool to read on.
package results

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"unicode/utf8"

	"example.com/peep/agent"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/tokens"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

const (
	large               = 6 << 10 // bytes
	preview             = 2 << 10
	leastPage, mostPage = 4 << 10, 16 << 10
	maxKept             = tape.MaxEntry / 8 // JSON may spend six bytes on one
	slots               = 16
	lastKey             = "last"
)

// New returns the plugin.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	host *agent.Host
	tool agent.Tool

	mu   sync.Mutex
	last int
}

// kept is the record of one result. A later one takes its slot.
type kept struct {
	ID      int          `json:"id"`
	Session tape.Session `json:"session"`
	Text    string       `json:"text"`
}

func slot(id int) string { return "slot/" + strconv.Itoa(id%slots) }

func (*plugin) Name() string          { return "results" }
func (p *plugin) Tools() []agent.Tool { return []agent.Tool{p.tool} }

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.tool = host, tool.New(tool.ReadMore, "Read on in a long result.", agent.Guest, p.read)
	return host.Load(lastKey, &p.last)
}

func (p *plugin) AfterTool(_ context.Context, t *agent.Turn, call agent.Call, result *agent.Result) error {
	if len(result.Text) <= large || call.Name == tool.ReadMore || tool.ByName(t.Message) { // a user who calls a tool by name gets it all
		return nil
	}
	p.mu.Lock()
	p.last++
	k := kept{p.last, t.Message.Session, result.Text}
	p.mu.Unlock()
	if len(k.Text) > maxKept {
		k.Text = k.Text[:k.boundary(maxKept)] + fmt.Sprintf("\n[cut here, of %d bytes]", len(k.Text))
	}
	result.Text = k.part(0, preview)
	return errors.Join(p.host.Stage(t, slot(k.ID), k), p.host.Stage(t, lastKey, k.ID))
}

type place struct {
	ID   int `need:""`
	From int `need:""`
}

func (p *plugin) read(_ context.Context, call agent.Call, at place) (string, error) {
	var k kept
	if err := p.host.Load(slot(at.ID), &k); err != nil {
		return "", err
	}
	if k.ID != at.ID || k.Session != call.From.Session {
		return "", errors.New("no such result is kept: call the tool that gave it again")
	}
	if at.From < 0 || at.From >= len(k.Text) {
		return "", fmt.Errorf(`"from" must be from 0 to %d`, len(k.Text)-1)
	}
	page := tokens.Budget(layer.Context(p.host)) / 2 // about a sixth of the room, at three bytes a token
	return k.part(at.From, min(max(page, leastPage), mostPage)), nil
}

func (k kept) part(from, size int) string {
	from, to := k.boundary(from), k.boundary(from+size)
	if to == len(k.Text) {
		return k.Text[from:]
	}
	return fmt.Sprintf(`%s
[%d more bytes: call %s with {"id":%d,"from":%d}]`, k.Text[from:to], len(k.Text)-to, tool.ReadMore, k.ID, to)
}

// boundary is the start of the rune at i, or the end of the text.
func (k kept) boundary(i int) int {
	for i > 0 && i < len(k.Text) && !utf8.RuneStart(k.Text[i]) {
		i--
	}
	return min(i, len(k.Text))
}
