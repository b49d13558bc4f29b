// Package mdns answers to NAME.local on the local network, by RFC 6762, and
// announces a plugin's [lan.Service].
//
// Each interface is a link, which claims the name for itself and gives only its
// own addresses. One goroutine owns them all. It wakes for a packet, for the
// kernel's word that an address has changed, or for a link's next probe.
package mdns

import (
	"example.com/peep/agent"
	"example.com/peep/internal/lan"
)

const name = "mdns"

// New returns the plugin. List it after those that listen on the LAN.
func New() agent.Plugin { return &plugin{config: config{Mode: "auto"}} }

type config struct {
	Mode string `bare:"" oneof:"auto,off"`
}

type plugin struct {
	config config
	host   *agent.Host
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	if _, open := agent.Lookup[lan.Open](p.host); !open || p.config.Mode == "off" {
		return nil, nil
	}
	return []agent.Channel{{Name: name, Run: p.serve}}, nil
}
