package web

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/command"
	"example.com/peep/internal/errand"
	"example.com/peep/internal/home"
	"example.com/peep/internal/order"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

const (
	pageSize     = 40 // devices
	mostControls = 12 // capabilities of one
	mostChoices  = 32 // of one of those
	mostRooms    = 500
	watchFor     = 40 * time.Second       // inside the minute that a call has
	watchGap     = 200 * time.Millisecond // between two messages, however chatty the house
)

// Commands serve the home tab.
func (p *plugin) Commands() []agent.Command {
	return []agent.Command{command.Streaming("house", agent.Household, p.watch), command.New("house.set", agent.Household, p.set)}
}

// LoadState takes the turn of a control on the page.
func (*plugin) LoadState(ctx context.Context, t *agent.Turn) error { return errand.Take(ctx, t) }

func (p *plugin) set(ctx context.Context, args struct{ ID, To string }) (any, error) {
	from := command.Caller(ctx)
	var asked bool
	result, err := errand.Call(ctx, p.host, agent.Message{
		Channel: name, Peer: from.Peer, Session: tape.Session("home:" + from.Peer), Level: from.Level, Aside: true,
		Origin: name + "/home", Text: fmt.Sprintf("%s used a control", from.Session),
		Watch: func(e agent.Event) {
			_, question := e.(agent.Text) // the turn says nothing else
			asked = asked || question
		},
	}, home.SetArgs{Devices: []string{args.ID}, To: args.To}.Call())
	if err == nil && result.Failed && !asked {
		err = errors.New(result.Text)
	}
	return map[string]bool{"asked": asked}, err
}

// selection picks one page of the house.
type selection struct {
	Room, Words string
	Page        int
	Watch       string // names the watcher, whose last call this one ends; none for a single look
}

// view is that page.
type view struct {
	Rooms   []string      `json:"rooms"`
	Devices []home.Device `json:"devices"`
	First   int           `json:"first"` // its place among those that match
	Matches int           `json:"matches"`
	Total   int           `json:"total"`
	Size    int           `json:"size"`
}

// news is what has changed since the view.
type news struct {
	States map[string]state `json:"states,omitempty"`
	Rules  bool             `json:"rules,omitempty"`
}

type state struct {
	State   home.State `json:"state"`
	Offline bool       `json:"offline"`
}

func look(house *home.House, s selection, level agent.Level) view {
	all := house.Find(home.Query{Level: level})
	found := house.Find(home.Query{Room: s.Room, Words: s.Words, Level: level})
	order.By(found, home.ByRoom)
	last := max(0, len(found)-1) / pageSize
	v := view{Rooms: []string{}, Devices: []home.Device{}, First: min(max(s.Page, 0), last) * pageSize, Matches: len(found), Total: len(all), Size: pageSize}
	for _, d := range all {
		if d.Room != "" {
			v.Rooms = append(v.Rooms, d.Room)
		}
	}
	slices.Sort(v.Rooms)
	v.Rooms = slices.Compact(v.Rooms)
	v.Rooms = v.Rooms[:min(len(v.Rooms), mostRooms)]
	for _, d := range found[v.First:min(len(found), v.First+pageSize)] {
		v.Devices = append(v.Devices, trim(d))
	}
	return v
}

// trim leaves out what no card shows.
func trim(whole *home.Device) home.Device {
	shown := 0
	d := whole.Only(func(c home.Capability) bool {
		if c.Diagnostic {
			return false
		}
		shown++
		return shown <= mostControls
	})
	d.Members, d.Aliases = nil, nil
	for i, c := range d.Capabilities {
		d.Capabilities[i].Choices = c.Choices[:min(len(c.Choices), mostChoices)]
	}
	return d
}

// watch sends a view, and then news of its devices alone: so a phone pays for 40, however many there are.
// Each call starts with the whole view, which makes good any news that the link has dropped.
func (p *plugin) watch(ctx context.Context, s selection, send func(any)) (any, error) {
	house, from := home.Of(p.host), command.Caller(ctx)
	if !tool.Permitted(p.host, from.Level, home.FindTool) {
		return nil, errors.New("the lists under trust in peep.yaml forbid " + home.FindTool)
	}
	if s.Watch == "" {
		return look(house, s, from.Level), nil
	}
	ctx, stop := context.WithTimeout(ctx, watchFor)
	defer stop()
	key := string(from.Session) + " " + s.Watch
	if last, ok := p.watchers.Swap(key, &stop); ok {
		(*last.(*context.CancelFunc))()
	}
	defer p.watchers.CompareAndDelete(key, &stop)

	changes, events := house.Subscribe(ctx, 1), p.host.Subscribe(ctx)
	var shown view
	for version, first := uint64(0), true; ctx.Err() == nil; first = false {
		var n news
		if !first {
			select {
			case <-changes:
			case e := <-events:
				if e != agent.Event(command.Changed("rules")) {
					continue
				}
				n.Rules = true
			}
		}
		if now := house.Version(); first || now != version {
			version, shown = now, look(house, s, from.Level)
			send(shown)
			shown.Devices = slices.Clone(shown.Devices) // what is sent is no longer ours
		}
		if n.States = catchUp(house, shown.Devices); n.Rules || len(n.States) > 0 {
			send(n)
		}
		pause.For(ctx, watchGap)
	}
	return nil, nil
}

// catchUp brings devices up to date, and gives the states that were not.
func catchUp(house *home.House, devices []home.Device) map[string]state {
	states := map[string]state{}
	for i, was := range devices {
		if whole := house.Device(was.ID); whole != nil {
			if d := trim(whole); d.Offline != was.Offline || !maps.Equal(d.State, was.State) {
				devices[i], states[was.ID] = d, state{d.State, d.Offline}
			}
		}
	}
	return states
}
