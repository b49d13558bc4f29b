// Package mqtt puts peep's remote API on the house's broker, and introduces it
// to Home Assistant there. docs/mqtt.md gives the topics and payloads.
package mqtt

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels/internal/link"
	"example.com/peep/internal/home"
)

const name = "mqtt"

// New returns the plugin. It goes after any that render replies.
func New() agent.Plugin {
	return &plugin{config: config{Keepalive: 15 * time.Second, Discovery: "homeassistant"}}
}

type config struct {
	URL       string
	Username  string
	Password  string
	CA        string // files
	Cert, Key string
	Owners    []string      // peers that are trusted as owners
	Guarded   bool          // the access list keeps others from the owners' call and media topics too
	Keepalive time.Duration `range:"2s,10m"`
	Discovery string        // Home Assistant's prefix, or off
}

type plugin struct {
	link.Link
	config config
	host   *agent.Host
	broker *broker // nil if there is none
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) (err error) {
	p.host = host
	if strings.TrimSpace(p.config.URL) == "" {
		return nil
	}
	for _, peer := range p.config.Owners {
		if err := link.CheckPeer(peer); err != nil {
			return fmt.Errorf("mqtt.owners: %w", err)
		}
	}
	if p.broker, err = parseBroker(p.config, host.Device.Home); err != nil {
		return err
	}
	opts := link.Options{
		Plugin: name, Channel: name, Level: p.level, Bars: p.bars, Report: p.report,
		Dial: p.broker.dial, Username: p.broker.username, Password: p.broker.password, Keepalive: p.config.Keepalive,
	}
	house := home.Broker{Dial: opts.Dial, Username: opts.Username, Password: opts.Password, Keepalive: opts.Keepalive, Explain: p.broker.explain}
	switch prefix := strings.Trim(p.config.Discovery, "/ "); {
	case strings.ContainsAny(prefix, "+#"):
		return fmt.Errorf("mqtt.discovery is %.60q: give Home Assistant's discovery prefix, or off", prefix)
	case !slices.Contains([]string{"", "off", "false", "no"}, strings.ToLower(prefix)):
		opts.Greeting = func() (string, []byte) { return discovery(host, prefix) }
		house.Discovery = prefix
	}
	agent.Provide(host, house)
	agent.Provide[link.Seat](host, p.Seat)
	p.Open(host, opts)
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	if p.broker == nil {
		p.host.Report(name, agent.Off, "no broker: set mqtt.url in peep.yaml to use one")
		return nil, nil
	}
	return []agent.Channel{{Name: name, Run: p.Serve}}, nil
}

func (p *plugin) level(peer string) agent.Level {
	if slices.Contains(p.config.Owners, peer) {
		return agent.Owner
	}
	return agent.Household
}

// bars allows for an access list that guards an owner's in topic and no other.
func (p *plugin) bars(peer string) error {
	if p.config.Guarded || p.level(peer) != agent.Owner {
		return nil
	}
	return errors.New("an owner's call and media topics are closed: guard them in the broker's access list, then set mqtt.guarded to true")
}

func (p *plugin) report(err error) {
	if err != nil {
		p.host.Report(name, agent.Failed, p.broker.explain(err))
	} else {
		p.host.Report(name, agent.OK, "connected to "+p.broker.url.Host)
	}
}
