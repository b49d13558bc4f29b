// Package skills teaches the model from folders that hold a SKILL.md. Their
// summaries are in the prompt, and a tool reads the rest on demand.
//
// The home folder's skills go before those that plugins bring with [Add], and
// those before the built-in ones.
package skills

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/order"
	"example.com/peep/internal/tool"
)

//go:embed builtin
var builtin embed.FS

type offers struct{ shelves []*shelf }

// Add offers the skills in a folder, each as NAME/SKILL.md. Guests get them
// too. Call it from Setup.
func Add(host *agent.Host, folder fs.FS) {
	o := offersOf(host)
	o.shelves = append(o.shelves, &shelf{origin: "plugin", folder: folder})
}

func offersOf(host *agent.Host) *offers {
	agent.Provide(host, &offers{})
	o, _ := agent.Lookup[*offers](host)
	return o
}

// New returns the plugin.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	host          *agent.Host
	home, builtin *shelf
	offers        *offers
	tools         []agent.Tool
}

func (*plugin) Name() string          { return "skills" }
func (p *plugin) Tools() []agent.Tool { return p.tools }

func (p *plugin) Setup(host *agent.Host) error {
	own, err := fs.Sub(builtin, "builtin")
	p.host, p.offers = host, offersOf(host)
	p.home = homeShelf(host.Device.Home)
	p.builtin = &shelf{origin: "built-in", folder: own}
	p.tools = []agent.Tool{tool.New("skill", "Read a skill, or a file of it.", agent.Guest, p.read)}
	slash.Add(host, slash.Command{Name: "skills", Help: "list the skills", Level: agent.Guest, Run: p.list})
	return err
}

// Channels has none to give. It is asked as `peep run` starts, which is when
// the health list should first hear of the skills.
func (p *plugin) Channels() ([]agent.Channel, error) {
	p.layer(agent.Owner)
	return nil, nil
}

func (p *plugin) BuildPrompt(_ context.Context, t *agent.Turn) error {
	if text := p.layer(t.Message.Level); text != "" {
		at := slices.IndexFunc(t.Prompt.System, func(l agent.Layer) bool { return l.Name == layer.Style })
		if at < 0 {
			at = len(t.Prompt.System)
		}
		t.Prompt.System = slices.Insert(t.Prompt.System, at, agent.Layer{Name: p.Name(), Text: text})
	}
	return nil
}

// layer is the prompt's text for a level. Unless that is a guest's, who sees
// only a part, it also brings the health list up to date.
func (p *plugin) layer(level agent.Level) string {
	usable, out := p.find(level)
	text, short := summarise(usable, layer.Context(p.host)/share)
	if level >= agent.Household {
		var faults, unmet []string
		for _, s := range out {
			if s.broken != nil {
				faults = append(faults, s.name+" "+s.excuse())
			} else {
				unmet = append(unmet, s.name+" "+s.excuse())
			}
		}
		for _, s := range usable {
			if s.garbled != nil {
				unmet = append(unmet, s.name+" has lost some letters, as "+s.garbled.Error())
			}
		}
		layer.Report(p.host, p.Name(), faults, slices.Concat(short, unmet))
	}
	return text
}

// find gives a level's skills as they are now, by name: those that can be used,
// and those that are kept out. One that is out hides no other of its name.
func (p *plugin) find(level agent.Level) (usable, out []skill) {
	shelves := slices.Concat([]*shelf{p.home}, p.offers.shelves, []*shelf{p.builtin})
	if level < agent.Household {
		shelves = shelves[1:]
	}
	for _, shelf := range shelves {
		for _, s := range shelf.scan() {
			if s.excuse() == "" {
				usable = append(usable, s)
			} else {
				out = append(out, s)
			}
		}
	}
	order.By(usable, func(a, b skill) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(usable, func(a, b skill) bool { return a.name == b.name }), out
}

func (p *plugin) list(_ context.Context, t *agent.Turn, _ string) (string, error) {
	usable, out := p.find(t.Message.Level)
	var lines []string
	for _, s := range usable {
		lines = append(lines, fmt.Sprintf("%s (%s): %s", s.name, s.shelf.origin, shorten(s.description, 30)))
	}
	for _, s := range out {
		lines = append(lines, fmt.Sprintf("%s (%s) %s", s.name, s.shelf.origin, s.excuse()))
	}
	return strings.Join(lines, "\n"), nil
}
