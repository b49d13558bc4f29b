package home

import (
	"fmt"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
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

func TestTheLimitOfRooms(t *testing.T) {
	p := &plugin{}
	_, ask := furnished(t, p, "light//Bulb")
	rig.Check(t, p.learn(func(l *home.Lessons) error {
		for i := range mostRooms - 1 {
			l.Rooms = append(l.Rooms, home.Place{Name: fmt.Sprint("Room ", i)})
		}
		return nil
	}))
	contains(t, ask(agent.Household, "/home_teach room=Attic floor=top"), "Remembered")
	contains(t, ask(agent.Household, "/home_teach room=Cellar floor=bottom"), "500 rooms are remembered, which is the limit")
}
