package body

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"periph.io/x/conn/v3/gpio"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/board"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/fanout"
	"example.com/peep/internal/pause"
)

const mostDo = 1000 // bytes

// input is a button or a sensor.
type input struct {
	profile.Input
	body *plugin
	pin  pin

	lastDo time.Time
	doing  atomic.Bool
}

func (p *plugin) newInput(s profile.Input) *input {
	if s.Do != "" {
		s.Kind = cmp.Or(s.Kind, "button")
	}
	s.Kind = cmp.Or(s.Kind, "talk")
	s.Name = tidy(cmp.Or(s.Name, s.Kind))
	if s.Kind == "touch" || s.Kind == "motion" {
		s.Active = cmp.Or(s.Active, "high")
	}
	if s.Kind == "motion" {
		s.Every = cmp.Or(s.Every, 10*time.Minute)
	}
	s.Active, s.Every = cmp.Or(s.Active, "low"), cmp.Or(s.Every, 5*time.Second)
	s.Pull = cmp.Or(s.Pull, map[string]string{"low": "up", "high": "down"}[s.Active])
	return &input{Input: s, body: p}
}

func (in *input) wires() (_ []board.Wire, err error) {
	switch {
	case in.Do != "" && (in.Kind == "talk" || in.Kind == "yes"):
		return nil, fmt.Errorf("a %s button does nothing else: set its kind to button, or remove its do", in.Kind)
	case len(in.Do) > mostDo:
		return nil, fmt.Errorf("its do has %d bytes and the limit is %d: put the rest in a skill", len(in.Do), mostDo)
	}
	in.pin, err = parsePin(in.Pin, in.Active)
	return []board.Wire{in.pin.wire()}, err
}

func (in *input) open() (_ board.Input, active func() bool, _ error) {
	pull := map[string]gpio.Pull{"up": gpio.PullUp, "down": gpio.PullDown, "none": gpio.Float}[in.Pull]
	line, err := in.body.board.Input(in.pin.number, pull)
	return line, func() bool { return bool(line.Read()) != in.pin.low }, err
}

const miswired = "it was down at the start: free it, or change its active between low and high, and restart peep"

func (in *input) run(ctx context.Context, ready func(string)) error {
	line, active, err := in.open()
	if err != nil {
		return err
	}
	defer line.Close()
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	pause.For(ctx, settle) // for the pull to take hold
	edges, levels, first := make(chan struct{}, 1), make(chan bool, 16), active()
	broke := make(chan error, 1)
	workers.Go(func() { debounce(ctx, edges, active, first, levels) })
	workers.Go(func() {
		defer stop()
		broke <- line.Watch(ctx, func() { fanout.Nudge(edges) })
	})
	detail := in.Kind + " on " + in.pin.String()
	if first && in.signal().Type == "button" {
		detail += "; " + miswired
	}
	if in.Kind == "talk" {
		t, events := &talker{input: in, suspect: first}, in.body.host.Subscribe(ctx)
		workers.Go(func() { t.follow(events) })
		ready(detail)
		recognise(ctx, levels, func(g gesture) { t.act(ctx, g) })
		return <-broke
	}
	ready(detail)
	for {
		select {
		case on := <-levels:
			if on {
				in.sense(ctx)
			}
		case err := <-broke:
			return err
		}
	}
}

// sense acts for an input that has no gestures.
func (in *input) sense(ctx context.Context) {
	in.body.host.Publish(in.signal())
	if in.Kind == "yes" {
		in.complain(in.body.sayYes(ctx, in.body.roomQuestion(ctx)))
	} else if in.Do != "" {
		in.complain(in.do(ctx))
	}
}

// do submits the input's request, one at a time and not too often. No person
// said it, so it is no answer to a question and no slash command.
func (in *input) do(ctx context.Context) error {
	if !in.lastDo.IsZero() && time.Since(in.lastDo) < in.Every || in.doing.Swap(true) {
		return nil
	}
	in.lastDo = time.Now()
	msg := fromRoom(agent.Household)
	msg.Origin, msg.Text, msg.Background, msg.FollowUp = "body/"+in.Name, in.Do, true, true
	ticket, err := in.body.host.Submit(ctx, msg)
	if err != nil {
		in.doing.Store(false)
		return err
	}
	go func() {
		defer in.doing.Store(false)
		if _, err := ticket.Wait(); ctx.Err() == nil {
			in.complain(err)
		}
	}()
	return nil
}

func (in *input) complain(err error) {
	if err != nil {
		in.body.host.Log.Warn("an input had no effect", "input", in.Name, "err", err)
	}
}

func (in *input) signal() channels.Signal {
	if in.Kind == "touch" || in.Kind == "motion" {
		return channels.Signal{Type: in.Kind, Name: in.Name}
	}
	return channels.Signal{Type: "button", Name: in.Name}
}
