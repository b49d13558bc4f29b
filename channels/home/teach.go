package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
	"example.com/peep/internal/tool"
)

const (
	lessonsKey  = "lessons"
	mostAliases = 16 // of a device or a room
	mostRooms   = 500
)

type teachArgs struct {
	Device string
	Room   string
	Alias  string `help:"Another name for the device, or else the room"`
	Floor  string `help:"The room's"`
	Action string `oneof:"hide,show,forget"`
}

func (p *plugin) teachTool() agent.Tool {
	t := tool.New(home.TeachTool, "Remember a device's room, an alias or a floor.", agent.Household, p.teach)
	t.Risk = func(call agent.Call) string { // only an owner undoes what keeps a device safe
		a, err := tool.Args[teachArgs](call)
		if err != nil || a.Device == "" {
			return ""
		}
		switch d, err := p.pupil(call, a); {
		case err != nil:
		case a.Action == "show" && d.Hidden:
			return fmt.Sprintf("show the hidden device %q", d.Name)
		case a.Action == "forget" && p.house.Risk(d, home.State{home.On: true}) != "":
			return fmt.Sprintf("forget the room and aliases of %q", d.Name)
		}
		return ""
	}
	return t
}

// pupil finds the device that a lesson is about.
func (p *plugin) pupil(call agent.Call, a teachArgs) (*home.Device, error) {
	showing := a.Action == "show"
	return p.one(home.Query{Name: a.Device, Level: call.From.Level, Hidden: showing}, "", func(d *home.Device) bool { return d.Hidden == showing })
}

func (p *plugin) teach(_ context.Context, call agent.Call, a teachArgs) (string, error) {
	for _, text := range []*string{&a.Room, &a.Alias, &a.Floor} {
		if *text != "" && home.Fold(*text) == "" {
			return "", fmt.Errorf("%.40q is no name: it needs a letter or a digit", *text)
		}
		*text = home.Tidy(*text)
	}
	switch {
	case a.Device != "" && a.Room+a.Alias+a.Action != "" && (a.Floor == "" || a.Room != ""):
		return p.teachDevice(call, a)
	case a.Device == "" && a.Room != "" && (a.Alias+a.Floor != "" || a.Action == "forget"):
		return fmt.Sprintf("Remembered, for the room %q.", a.Room), p.learn(func(l *home.Lessons) error { return p.teachRoom(l, a) })
	}
	return "", errors.New("give a device with its room, an alias or an action; or a room with its floor or an alias")
}

func (p *plugin) teachDevice(call agent.Call, a teachArgs) (string, error) {
	d, err := p.pupil(call, a)
	if err != nil {
		return "", err
	}
	err = p.learn(func(l *home.Lessons) (err error) {
		lesson := l.Devices[d.ID]
		switch a.Action {
		case "forget":
			lesson = home.Lesson{Hidden: lesson.Hidden}
		case "hide", "show":
			lesson.Hidden = new(a.Action == "hide")
		}
		lesson.Room = cmp.Or(a.Room, lesson.Room)
		lesson.Aliases, err = another(lesson.Aliases, a.Alias)
		l.Devices[d.ID] = lesson
		if err == nil && a.Floor != "" {
			err = p.teachRoom(l, teachArgs{Room: a.Room, Floor: a.Floor})
		}
		return err
	})
	if err != nil {
		return "", err
	}
	switch d = cmp.Or(p.house.Device(d.ID), d); {
	case d.Hidden && a.Action == "show":
		return "", fmt.Errorf("%q stays hidden: take it out of home.hide in peep.yaml", d.Name)
	case d.Hidden:
		return fmt.Sprintf("%q is hidden.", d.Name), nil
	}
	return fmt.Sprintf("Remembered: %q has the room %q and the aliases %q.", d.Name, d.Room, d.Aliases), nil
}

func (p *plugin) teachRoom(l *home.Lessons, a teachArgs) (err error) {
	called := func(name string) func(home.Place) bool {
		return func(r home.Place) bool { return has(append([]string{r.Name}, r.Aliases...), name) }
	}
	known, _ := p.house.Places()
	if i := slices.IndexFunc(known, called(a.Room)); i >= 0 {
		a.Room = known[i].Name
	}
	i := slices.IndexFunc(l.Rooms, called(a.Room))
	if i < 0 {
		if len(l.Rooms) >= mostRooms {
			return fmt.Errorf("%d rooms are remembered, which is the limit: forget one", mostRooms)
		}
		i = len(l.Rooms)
		l.Rooms = append(l.Rooms, home.Place{Name: a.Room})
	}
	if a.Action == "forget" {
		l.Rooms = slices.Delete(l.Rooms, i, i+1)
		return nil
	}
	r := &l.Rooms[i]
	r.Floor = cmp.Or(a.Floor, r.Floor)
	r.Aliases, err = another(r.Aliases, a.Alias)
	return err
}

func has(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return home.Fold(other) == home.Fold(name) })
}

func another(aliases []string, alias string) ([]string, error) {
	switch {
	case alias == "" || has(aliases, alias):
		return aliases, nil
	case len(aliases) >= mostAliases:
		return nil, fmt.Errorf("it has %d aliases, which is the limit: forget them first", mostAliases)
	}
	return append(aliases, alias), nil
}

// learn gives the house the lessons of the config and the tape, after any edit of the latter is stored.
func (p *plugin) learn(edit func(*home.Lessons) error) error {
	p.teaching.Lock()
	defer p.teaching.Unlock()
	l := home.Lessons{Devices: map[string]home.Lesson{}, Hide: picker(p.config.Hide), Confirm: picker(p.config.Confirm)}
	err := p.host.Load(lessonsKey, &l)
	if err == nil && edit != nil {
		if err = edit(&l); err == nil {
			err = p.host.Save(lessonsKey, l)
		}
	}
	if err != nil {
		return err
	}
	for _, r := range slices.Backward(p.config.Rooms) {
		l.Rooms = slices.Insert(l.Rooms, 0, home.Place{Name: r.Name, Aliases: r.Aliases, Floor: r.Floor})
	}
	p.house.Teach(l)
	return nil
}
