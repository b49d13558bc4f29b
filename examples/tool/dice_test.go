package main

import (
	"regexp"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/plugintest"
)

func TestRoll(t *testing.T) {
	peep := plugintest.Start(t, "dice: {sides: 2}", newDice())
	for args, want := range map[string]string{
		`{}`:           `^\[[12]\]$`,
		`{"count":20}`: `^\[[12]( [12]){19}\]$`,
		`{"count":21}`: `from 1 to 20`,
	} {
		peep.Script(plugintest.Call("roll", args))
		if got := peep.Ask(agent.Guest, "Roll."); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s gives %q, want %s", args, got, want)
		}
	}
}

func TestADieNeedsTwoSides(t *testing.T) {
	if _, err := plugintest.New(t, "dice: {sides: 1}", newDice()); err == nil || !strings.Contains(err.Error(), "dice.sides") {
		t.Errorf("got %v, want an error that names dice.sides", err)
	}
}

func TestTheModelFindsTheSkill(t *testing.T) {
	peep := plugintest.Start(t, "", newDice())
	peep.Script(plugintest.Call("skill", `{"name":"pig"}`))
	if got := peep.Ask(agent.Guest, "Let's play Pig."); !strings.Contains(got, "The first to 50 wins.") {
		t.Errorf("the model read %q", got)
	}
	if got := peep.Requests()[0].System; !strings.Contains(got, "Referee the dice game Pig.") {
		t.Errorf("the prompt is %q", got)
	}
}
