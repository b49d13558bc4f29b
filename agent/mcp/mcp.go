// Package mcp gives the model the tools of Model Context Protocol servers, which
// are child processes or streamable HTTP endpoints.
//
// A server is one entry of the config, and outlives its connections. A client is
// one connection, and speaks the protocol over a transport.
package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/order"
)

const maxServers = 16

// New returns the plugin. List it ahead of any that measures the prompt.
func New() agent.Plugin { return &plugin{config: config{Timeout: 45 * time.Second}} }

type plugin struct {
	config  config
	servers []*server
}

func (*plugin) Name() string  { return "mcp" }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	for i, e := range p.config.Servers {
		part, err := "mcp."+e.Name, e.check()
		switch {
		case !validName().MatchString(e.Name):
			part = fmt.Sprintf("mcp#%d", i+1)
		case slices.ContainsFunc(p.config.Servers[:i], func(other entry) bool { return other.prefix() == e.prefix() }):
			part, err = fmt.Sprintf("mcp#%d", i+1), fmt.Errorf("an earlier server has the name %q: rename one", e.Name)
		case len(p.servers) == maxServers:
			err = fmt.Errorf("the limit is %d servers: remove one", maxServers)
		}
		if err != nil {
			host.Report(part, agent.Failed, err.Error())
			continue
		}
		p.servers = append(p.servers, &server{entry: e, part: part, host: host, config: &p.config, secrets: e.secrets()})
	}
	if len(p.config.Servers) > 0 {
		slash.Add(host, slash.Command{Name: "mcp", Help: "show how each MCP server is doing", Run: func(context.Context, *agent.Turn, string) (string, error) {
			return describe(host), nil
		}})
	}
	return nil
}

func (p *plugin) Channels() (channels []agent.Channel, _ error) {
	for _, s := range p.servers {
		channels = append(channels, s.channel())
	}
	return channels, nil
}

// BuildPrompt gives the servers that this turn may use a moment to connect.
func (p *plugin) BuildPrompt(ctx context.Context, t *agent.Turn) error {
	var waits []<-chan struct{}
	for _, s := range p.servers {
		if s.level() <= t.Message.Level {
			waits = append(waits, s.wake())
		}
	}
	for _, ready := range waits {
		select {
		case <-ready:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// Tools are sorted, to keep the prompt's prefix the same. No two share a name,
// whatever the servers send: that would fail every turn.
func (p *plugin) Tools() (tools []agent.Tool) {
	for _, s := range p.servers {
		if o := s.offer.Load(); o != nil {
			tools = append(tools, o.tools...)
		}
	}
	order.By(tools, func(a, b agent.Tool) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tools, func(a, b agent.Tool) bool { return a.Name == b.Name })
}

// Close returns once every child has ended.
func (p *plugin) Close() error {
	var stopping sync.WaitGroup
	for _, s := range p.servers {
		stopping.Go(s.stop)
	}
	stopping.Wait()
	return nil
}

// describe repeats the health list, which `peep status` shows only under `peep run`.
func describe(host *agent.Host) string {
	var lines []string
	for _, h := range host.Status().Health {
		if strings.HasPrefix(h.Part, "mcp.") || strings.HasPrefix(h.Part, "mcp#") {
			lines = append(lines, fmt.Sprintf("%s %s: %s", h.Part, h.Condition, h.Detail))
		}
	}
	return strings.Join(lines, "\n")
}
