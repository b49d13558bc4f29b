package main

import (
	"context"
	"fmt"
	"slices"

	"example.com/peep/agent"
)

var _ interface {
	agent.Configurable
	agent.Setupper
	agent.ToolGuard
} = (*curfew)(nil)

// config is the section "curfew" of peep.yaml. The hours are the clock's, and may span midnight.
type config struct {
	From  int `range:"0,23"`
	Until int `range:"0,23"`
	Tools []string
}

type curfew struct {
	config config
	host   *agent.Host
}

func newCurfew() *curfew {
	return &curfew{config: config{From: 22, Until: 7, Tools: []string{"web_fetch"}}}
}

func (*curfew) Name() string  { return "curfew" }
func (c *curfew) Config() any { return &c.config }

func (c *curfew) Setup(host *agent.Host) error {
	c.host = host
	return nil
}

// BeforeTool sees every call, whether a model, a command, a reflex or a rule made it.
func (c *curfew) BeforeTool(_ context.Context, _ *agent.Turn, call *agent.Call) error {
	switch {
	case !slices.Contains(c.config.Tools, call.Name) || !c.config.covers(c.host.Now().Hour()):
		return nil
	case call.From.Level < agent.Owner:
		return fmt.Errorf("%s is off until %d:00", call.Name, c.config.Until) // an error denies, and the model reads it
	case call.Risk == "":
		call.Risk = "use " + call.Name + " during the curfew" // peep asks for a yes, in these words
	}
	return nil
}

func (c config) covers(hour int) bool { return (hour-c.From+24)%24 < (c.Until-c.From+24)%24 }
