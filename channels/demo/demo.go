// Package demo is a small house to try peep on. It stands in for Zigbee2MQTT on
// peep's own broker, so its devices are found and set by the same code as real ones.
package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/agent/slash"
	"example.com/peep/channels/internal/phones"
	"example.com/peep/internal/command"
	"example.com/peep/internal/home"
)

const name = "demo"

// New returns the plugin. It goes after those of both brokers.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	wanted bool
	run    *cobra.Command // has the streams
	host   *agent.Host
	pipe   phones.Pipe // nil if there is no demo

	mu     sync.Mutex
	conn   net.Conn
	states map[string]object // by friendly name
}

func (*plugin) Name() string { return name }

func (p *plugin) ExtendCLI(prog *cli.Program) {
	p.run = prog.Run
	p.run.Flags().BoolVar(&p.wanted, name, false, "make up a small house to play with, unless the config names a real one")
}

func (p *plugin) Setup(host *agent.Host) error {
	if _, housed := agent.Lookup[home.Broker](host); housed || !p.wanted {
		return nil
	}
	if p.pipe, _ = agent.Lookup[phones.Pipe](host); p.pipe == nil {
		return nil
	}
	p.host = host
	agent.Provide[home.Demo](host, p.dial)
	slash.Add(host, slash.Command{
		Name: name, Args: "door|motion|button [double|hold]", Help: "set off a sensor of the demo house", Level: agent.Household,
		Run: func(_ context.Context, _ *agent.Turn, words string) (string, error) { return p.poke(words) },
	})
	return nil
}

// dial builds the house when it is first asked for, which it never is beside a real one.
func (p *plugin) dial(context.Context) (net.Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conn == nil {
		if err := p.open(); err != nil {
			return nil, err
		}
		p.host.Report(name, agent.OK, "its devices are made up: set mqtt.url in peep.yaml to use real ones")
		fmt.Fprintln(p.run.OutOrStdout(), `This peep has a demo house, whose devices are made up. Try "turn on the hall light", then /demo door, or the page's Home tab.`)
	}
	return p.pipe(), nil
}

func (p *plugin) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conn == nil {
		return nil
	}
	return p.conn.Close()
}

func (p *plugin) Commands() []agent.Command {
	if p.pipe == nil {
		return nil
	}
	return []agent.Command{command.New(name, agent.Household, func(_ context.Context, args struct{ Name string }) (any, error) {
		return p.poke(args.Name)
	})}
}

// poke does to a sensor what a person would.
func (p *plugin) poke(words string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	words = strings.ToLower(words)
	flip := func(device, property, ifTrue, ifFalse string) (string, error) {
		now := p.states[device][property] == false
		p.states[device][property] = now
		if now {
			return ifTrue, p.report(device)
		}
		return ifFalse, p.report(device)
	}
	switch {
	case p.conn == nil:
		return "", errors.New("there is no demo house beside a real one")
	case strings.Contains(words, "door"):
		return flip("Hall door", "contact", "The hall door is closed.", "The hall door is open.")
	case strings.Contains(words, "motion"):
		return flip("Kitchen motion", "occupancy", "Someone is in the kitchen.", "The kitchen is empty.")
	case strings.Contains(words, "button"):
		const button = "Bedroom button"
		press := object{"action": "single", "battery": p.states[button]["battery"]}
		for _, action := range []string{"double", "hold"} {
			if strings.Contains(words, action) {
				press["action"] = action
			}
		}
		return "The bedroom's button is pressed.", p.publish(button, press, false)
	}
	return "", errors.New("say which: /demo door, /demo motion or /demo button")
}
