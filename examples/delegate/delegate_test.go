package main

import (
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/plugintest"
)

func TestAnOwnersTextGoesThroughAsText(t *testing.T) {
	peep := plugintest.Start(t, "delegate: {command: [tr, a-z, A-Z]}", newDelegate())
	if got, want := peep.Ask(agent.Owner, "--help; $(echo a) `b` 'c\n你好"), "--HELP; $(ECHO A) `B` 'C\n你好"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if n := len(peep.Requests()); n != 0 {
		t.Errorf("peep's model was asked %d times", n)
	}
}

func TestPeepKeepsTheRest(t *testing.T) {
	peep := plugintest.Start(t, "delegate: {command: [tr, a-z, A-Z]}", newDelegate())
	if got := peep.Ask(agent.Household, "hello"); got != "You said: hello" {
		t.Errorf("the household got %q", got)
	}
	if got := peep.Ask(agent.Owner, "/help"); !strings.Contains(got, "list the commands") {
		t.Errorf("/help gave %q", got)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for config, want := range map[string]string{
		`{command: [sh, -c, "exit 3"]}`:       "sh failed: exit status 3",
		`{command: [no-such-agent]}`:          "executable file not found",
		`{command: ["yes"]}`:                  "printed more than 65536 bytes",
		`{command: [sleep, 60], timeout: 1s}`: "took more than 1s",
	} {
		if got := plugintest.Start(t, "delegate: "+config, newDelegate()).Ask(agent.Owner, "hello"); !strings.Contains(got, want) {
			t.Errorf("with %s: got %.200q, want %q", config, got, want)
		}
	}
}
