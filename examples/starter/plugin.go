package main

import (
	"context"
	"encoding/json"
	"errors"

	"example.com/peep/agent"
)

// A hook is a method of the right name and type. List yours here, and the
// compiler will say if one is not. agent/hooks.go has them all.
var _ interface {
	agent.Configurable
	agent.Setupper
	agent.ToolProvider
} = (*plugin)(nil)

type plugin struct {
	config config
	host   *agent.Host
}

// config is the plugin's section of peep.yaml:
//
//	starter: {greeting: Ahoy}
type config struct {
	Greeting string
}

func newPlugin() *plugin { return &plugin{config: config{Greeting: "Hello"}} }

func (*plugin) Name() string  { return "starter" }
func (p *plugin) Config() any { return &p.config }

// Setup runs once the config is read. The host has the log, the clock, and records that outlast a restart.
func (p *plugin) Setup(host *agent.Host) error {
	p.host = host
	return nil
}

func (p *plugin) Tools() []agent.Tool {
	return []agent.Tool{{
		Name:        "starter_greet",
		Description: "Greet someone by name.",
		Parameters:  json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}`),
		Level:       agent.Household, // a voice in the room may use it, and a guest may not
		Run:         p.greet,
	}}
}

// greet's text goes to the model, and so does its error: have that say what to do instead.
func (p *plugin) greet(_ context.Context, call agent.Call) (string, error) {
	var args struct{ Name string }
	if json.Unmarshal([]byte(call.Args), &args) != nil || args.Name == "" {
		return "", errors.New(`give a name, as in {"name":"Ada"}`)
	}
	p.host.Log.Debug("greeting someone", "channel", call.From.Channel)
	return p.config.Greeting + ", " + args.Name + "!", nil
}
