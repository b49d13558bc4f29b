package body

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"periph.io/x/conn/v3/gpio"

	"example.com/peep/agent"
	"example.com/peep/internal/board"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/home"
	"example.com/peep/internal/tool"
)

const mostAbout = 200 // bytes, which every request to the model carries

// output is a pin that a tool switches. The tool takes no pin, so it can reach no other.
type output struct {
	profile.Output
	body  *plugin
	pin   pin
	house *home.House

	mu    sync.Mutex
	line  board.Output // nil unless its channel runs
	fail  context.CancelCauseFunc
	on    bool
	pulse int // counts switchings, so that an old pulse's end does not cut a new one short
}

type switchArgs struct {
	State string `need:"" oneof:"on,off,read"`
}

func (p *plugin) newOutput(s profile.Output) *output {
	s.Name = tidy(s.Name)
	s.About = cmp.Or(s.About, "the "+strings.ReplaceAll(s.Name, "_", " "))
	return &output{Output: s, body: p}
}

func (o *output) wires() (_ []board.Wire, err error) {
	if len(o.About) > mostAbout {
		return nil, fmt.Errorf("its about has %d bytes and the limit is %d: shorten it", len(o.About), mostAbout)
	}
	o.pin, err = parsePin(o.Pin, o.Active)
	return []board.Wire{o.pin.wire()}, err
}

func (p pin) level(on bool) gpio.Level { return gpio.Level(on != p.low) }

// run holds the pin, which is off at the start and at the end.
func (o *output) run(ctx context.Context, ready func(string)) error {
	line, err := o.body.board.Output(o.pin.number, o.pin.level(false))
	if err != nil {
		return err
	}
	defer line.Close()
	working, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	o.mu.Lock()
	o.line, o.fail, o.on = line, fail, false
	o.mu.Unlock()
	o.house.SetOnline(o.id(), true, home.Replayed)
	o.house.Report(o.id(), home.State{home.On: false}, home.Replayed)
	defer o.house.SetOnline(o.id(), false, home.Live)
	ready("on " + o.pin.String())

	<-working.Done()
	o.mu.Lock()
	defer o.mu.Unlock()
	err = o.set(false)
	o.line = nil
	if ctx.Err() == nil {
		return context.Cause(working)
	}
	return err
}

// set needs the lock. A pin that fails is opened anew by its channel.
func (o *output) set(on bool) error {
	if err := o.line.Out(o.pin.level(on)); err != nil {
		err = fmt.Errorf("%s did not switch (%w): see dmesg", o.pin, err)
		o.fail(err)
		return err
	}
	o.on = on
	o.house.Report(o.id(), home.State{home.On: on}, home.Live)
	o.pulse++
	if pulse := o.pulse; on && o.Pulse > 0 {
		time.AfterFunc(o.Pulse, func() {
			o.mu.Lock()
			defer o.mu.Unlock()
			if o.pulse == pulse && o.line != nil {
				_ = o.set(false) // the channel reports it
			}
		})
	}
	return nil
}

func (o *output) id() string { return "gpio:" + o.Name }

func (o *output) least() agent.Level {
	return cmp.Or(map[string]agent.Level{"guest": agent.Guest, "owner": agent.Owner}[o.Level], agent.Household)
}

// join makes it a device of the house, for reflexes and rules, under the same guards as its tool.
func (o *output) join(house *home.House) {
	o.house = house
	kind, host := home.Switch, o.body.host
	switch word := o.Name[strings.LastIndexByte(o.Name, '_')+1:]; word {
	case "light", "lights", "lamp":
		kind = home.Light
	case "fan":
		kind = home.Fan
	}
	house.Put(home.Device{
		ID: o.id(), Name: strings.ReplaceAll(o.Name, "_", " "), Aliases: []string{strings.TrimPrefix(o.About, "the ")}, Room: host.Device.Room,
		Kind: kind, Source: "gpio", Capabilities: []home.Capability{home.Toggle(home.On)}, Offline: true, Confirm: o.Confirm != "false", Level: o.least(),
		Tool: "switch_" + o.Name,
		Send: func(ctx context.Context, want home.State) error {
			args := switchArgs{"off"}
			if want[home.On] == true {
				args.State = "on"
			}
			_, err := o.use(ctx, agent.Call{}, args)
			return err
		},
	})
}

func (o *output) tool() agent.Tool {
	t := tool.New("switch_"+o.Name, "Switch "+o.About+", or read its state.", o.least(), o.use)
	if o.Confirm != "false" { // peep cannot tell a lamp from a garage door
		t.Risk = func(call agent.Call) string {
			if args, err := tool.Args[switchArgs](call); err == nil && args.State != "read" {
				return "switch " + o.About + " " + args.State
			}
			return ""
		}
	}
	return t
}

func (o *output) use(_ context.Context, _ agent.Call, args switchArgs) (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.line == nil {
		return "", fmt.Errorf("%s is not open: it needs `peep run`, and `peep status` names any fault", o.pin)
	}
	if args.State != "read" {
		if err := o.set(args.State == "on"); err != nil {
			return "", err
		}
	}
	switch {
	case !o.on:
		return o.About + " is off", nil
	case o.Pulse > 0 && args.State == "on":
		return fmt.Sprintf("%s is on for %v", o.About, o.Pulse), nil
	}
	return o.About + " is on", nil
}
