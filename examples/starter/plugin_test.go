package main

import (
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/plugintest"
)

func TestGreet(t *testing.T) {
	peep := plugintest.Start(t, "starter: {greeting: Ahoy}", newPlugin())
	for _, c := range []struct {
		level      agent.Level
		args, want string
	}{
		{agent.Household, `{"name":"Ada"}`, "Ahoy, Ada!"},
		{agent.Household, `{}`, `give a name, as in {"name":"Ada"}`},
		{agent.Guest, `{"name":"Ada"}`, `there is no tool named "starter_greet"`},
	} {
		// The model calls the tool. Its script is then at an end, so it repeats the result.
		peep.Script(plugintest.Call("starter_greet", c.args))
		if got := peep.Ask(c.level, "Greet Ada."); got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.level, c.args, got, c.want)
		}
	}
}
