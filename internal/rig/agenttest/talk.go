package agenttest

import (
	"context"
	"testing"

	"example.com/peep/agent"
)

// Tools is a plugin that has only these.
type Tools []agent.Tool

// Name implements [agent.Plugin].
func (Tools) Name() string { return "tools" }

// Tools implements [agent.ToolProvider].
func (ts Tools) Tools() []agent.Tool { return ts }

// Echo is a tool for anyone, whose result is its name and arguments.
func Echo(name string) agent.Tool {
	return agent.Tool{Name: name, Level: agent.Guest, Run: func(_ context.Context, call agent.Call) (string, error) {
		return name + " " + call.Args, nil
	}}
}

// From is a message in the session "test:PEER".
func From(peer string, level agent.Level, text string) agent.Message {
	return agent.Message{Channel: "test", Peer: peer, Level: level, Text: text}
}

// Ask returns the reply to a message, or "error: " and why there is none.
func Ask(t testing.TB, host *agent.Host, msg agent.Message) string {
	reply, err := host.Ask(t.Context(), msg)
	if err != nil {
		return "error: " + err.Error()
	}
	return reply
}
