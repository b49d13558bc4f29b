package home

import (
	"fmt"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
)

func TestTheLimitOfAliases(t *testing.T) {
	house, ask := furnished(t, &plugin{}, "light//Bulb")
	for i := range mostAliases {
		ask(agent.Household, fmt.Sprint("/home_teach device=bulb alias=a", i))
	}
	contains(t, ask(agent.Household, "/home_teach device=bulb alias=more"), "16 aliases, which is the limit")
	rig.Equal(t, len(house.Device("id0").Aliases), mostAliases)
}
