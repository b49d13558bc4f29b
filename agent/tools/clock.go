// Package tools has the plugins that do nothing but give the model a tool.
package tools

import (
	"context"

	"example.com/peep/agent"
)

// Clock returns the plugin that tells the date and time.
func Clock() agent.Plugin { return &clock{} }

type clock struct{ host *agent.Host }

func (*clock) Name() string { return "clock" }

func (c *clock) Setup(host *agent.Host) error {
	c.host = host
	return nil
}

func (c *clock) Tools() []agent.Tool {
	return []agent.Tool{{
		Name:        "clock",
		Description: "Get the current local time, date and day of the week.",
		Level:       agent.Guest,
		Run: func(context.Context, agent.Call) (string, error) {
			return c.host.Now().Format("15:04 on Monday, 2 January 2006 (UTC-07:00)"), nil
		},
	}}
}
