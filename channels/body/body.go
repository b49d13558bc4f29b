// Package body is the plugin for what is wired to a board's pins: buttons and
// sensors, lights that show what peep is doing, and outputs that become tools.
//
// Each part is a channel of its own, so it fails and comes back alone.
package body

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/board"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/config"
	"example.com/peep/internal/home"
	"example.com/peep/internal/signals"
)

const mostParts = 32

// New returns the plugin.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	config struct {
		profile.Body
		Shutdown []string // a program and its arguments, or "off"
	}
	host  *agent.Host
	board *board.Board
	parts []fitted
	tools []agent.Tool
}

// part is something on the pins.
type part interface {
	// wires checks its settings, and says what it needs.
	wires() ([]board.Wire, error)
	// run has it open until ctx ends, and calls ready once it works.
	run(ctx context.Context, ready func(detail string)) error
}

// fitted is a part that has its wires, or the reason why not.
type fitted struct {
	part
	name  string // in the health list
	fault error
}

func (*plugin) Name() string          { return "body" }
func (p *plugin) Config() any         { return &p.config }
func (p *plugin) Tools() []agent.Tool { return p.tools }

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.board = host, board.Of(host)
	usual, own := p.board.Profile.Body, p.config.Body
	if n := len(own.Inputs) + len(own.Lights) + len(own.Outputs); n > mostParts {
		return fmt.Errorf("body has %d parts and the limit is %d: take some out", n, mostParts)
	}
	var inputs signals.Inputs
	for _, in := range merge(usual.Inputs, own.Inputs, func(in profile.Input) string { return in.Name }, overInput) {
		if in := p.newInput(in); in.Kind != "off" && p.fit("input", in.Name, in) {
			p.offerYes(in.Kind)
			inputs = append(inputs, in.signal())
		}
	}
	agent.Provide(host, inputs)
	for _, l := range merge(usual.Lights, own.Lights, func(l profile.Light) string { return l.Name }, overLight) {
		if l := p.newLight(l); l.Kind != "off" {
			p.fit("light", l.Name, l)
		}
	}
	for _, out := range own.Outputs {
		if out := p.newOutput(out); p.fit("output", out.Name, out) {
			p.tools = append(p.tools, out.tool())
			out.join(home.Of(host))
		}
	}
	return nil
}

// merge lays each of the user's parts over the profile's of that name, or else adds it.
func merge[T any](usual, own []T, name func(T) string, over func(own, usual T) T) []T {
	all := slices.Clone(usual)
	for _, part := range own {
		if i := slices.IndexFunc(usual, func(u T) bool { return name(u) == tidy(name(part)) }); i >= 0 {
			all[i] = over(part, all[i])
		} else {
			all = append(all, part)
		}
	}
	return all
}

// tidy makes "Desk fan" a name for a tool or a topic.
func tidy(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(name), "-", " ")), "_")
}

func (p *plugin) fit(sort, name string, part part) (ok bool) {
	f := fitted{part: part, name: fmt.Sprintf("%s %.32s", sort, name)}
	wires, err := part.wires()
	switch {
	case !regexp.MustCompile(`^[a-z0-9_]{1,32}$`).MatchString(name):
		f.name, f.fault = fmt.Sprint(sort, " #", len(p.parts)+1), fmt.Errorf("%.40q is no name for it: give 1 to 32 of a-z, 0-9 and _", name)
	case slices.ContainsFunc(p.parts, func(other fitted) bool { return other.name == f.name }):
		f.name, f.fault = fmt.Sprint(f.name, " #", len(p.parts)+1), errors.New("another has that name: give each its own")
	case err != nil:
		f.fault = err
	default:
		f.fault = p.board.Claim(fmt.Sprintf("the %s %q", sort, name), wires...)
	}
	p.parts = append(p.parts, f)
	if f.fault != nil {
		p.host.Report(f.name, agent.Failed, f.fault.Error())
		agent.Provide(p.host, config.Mistake{})
	}
	return f.fault == nil
}

func (p *plugin) Channels() (list []agent.Channel, _ error) {
	for _, f := range p.parts {
		if f.fault == nil {
			list = append(list, agent.Channel{Name: f.name, Run: func(ctx context.Context) error {
				return f.run(ctx, func(detail string) { p.host.Report(f.name, agent.OK, detail) })
			}})
		}
	}
	return list, nil
}

// pin is a GPIO line with the level at which it counts as on.
type pin struct {
	number int
	low    bool
}

func parsePin(text, active string) (pin, error) {
	m := regexp.MustCompile(`(?i)^\s*(?:gpio|bcm)? ?(\d{1,3})\s*$`).FindStringSubmatch(text)
	if m == nil {
		return pin{}, fmt.Errorf("%.40q is no pin: set its pin to a BCM number such as 17", text)
	}
	number, err := strconv.Atoi(m[1])
	return pin{number, active == "low"}, err
}

func (p pin) wire() board.Wire { return board.Pin(p.number, "its pin under body") }
func (p pin) String() string   { return fmt.Sprint("GPIO ", p.number) }

func overInput(own, usual profile.Input) profile.Input {
	own.Kind, own.Pin = cmp.Or(own.Kind, usual.Kind), cmp.Or(own.Pin, usual.Pin)
	own.Active, own.Pull = cmp.Or(own.Active, usual.Active), cmp.Or(own.Pull, usual.Pull)
	return own
}

func overLight(own, usual profile.Light) profile.Light {
	own.Kind, own.Active, own.Bus = cmp.Or(own.Kind, usual.Kind), cmp.Or(own.Active, usual.Active), cmp.Or(own.Bus, usual.Bus)
	own.Count, own.Brightness = cmp.Or(own.Count, usual.Count), cmp.Or(own.Brightness, usual.Brightness)
	if own.Pin == nil {
		own.Pin = usual.Pin
	}
	return own
}
