package home

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/peep/agent"
)

const (
	patience     = 4 * time.Second
	blame        = 10 * time.Second // for which a change that was asked for is laid to the call
	travel       = 2 * time.Minute  // the same for a cover
	mostRequests = 16               // that are remembered for a device
)

// The ways in which a setting that was in order can fail.
var (
	ErrNoAnswer = errors.New("did not answer")
	ErrOffline  = errors.New("is offline")
	ErrGone     = errors.New("is no longer in the house")
)

// Outcome is how the setting of one device ended.
type Outcome struct {
	Device *Device // as it is afterwards
	Want   State
	Sent   bool // it has no state that could confirm it, like a scene
	Moving bool // it has reported that it is on its way
	Err    error
}

// request is a command, which waits for its answer and explains the changes that follow.
type request struct {
	want, before State
	awaited      []string
	moving       bool
	cause        *agent.Call
	until        time.Time
	done         chan struct{}
}

func (r *request) over(now time.Time) bool { return now.After(r.until) }

// Set sends values that [Device.Check] gave, and waits until the device has reported them. It asks for no yes.
func (h *House) Set(ctx context.Context, id string, want State, cause *agent.Call) Outcome {
	d, r, err := h.place(id, want, cause)
	if err != nil {
		return Outcome{Device: d, Want: want, Err: err}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, cmp.Or(h.Patience, patience), ErrNoAnswer)
	defer cancel()
	if err = d.Send(ctx, maps.Clone(want)); err == nil && r.done != nil {
		select {
		case <-r.done:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	d = cmp.Or(h.Device(id), d)
	h.mu.Lock()
	defer h.mu.Unlock()
	return Outcome{d, want, err == nil && r.done == nil, r.moving, err}
}

func (h *House) place(id string, want State, cause *agent.Call) (*Device, *request, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	e := h.entry(id)
	switch {
	case e == nil:
		return &Device{ID: id, Name: id}, nil, ErrGone
	case e.device.Offline:
		return e.device, nil, ErrOffline
	case e.device.Send == nil:
		return e.device, nil, errors.New("can only be read")
	}
	d := e.device
	r := &request{want: want, before: d.State, cause: cause, until: h.now().Add(blame)}
	if d.Kind == Cover {
		r.until = h.now().Add(travel)
	}
	for name := range want {
		if c := d.Capability(name); c != nil && !c.Unreported {
			r.awaited, r.done = append(r.awaited, name), make(chan struct{})
		}
	}
	e.remember(r)
	for _, id := range d.Members {
		if member := h.entry(id); member != nil {
			member.remember(&request{want: want, cause: cause, until: r.until})
		}
	}
	return d, r, nil
}

func (e *entry) remember(r *request) {
	e.requests = append(slices.Delete(e.requests, 0, max(0, len(e.requests)-mostRequests+1)), r)
}

// hear strikes off what a report confirms.
func (r *request) hear(d *Device, values State) {
	if len(r.awaited) == 0 {
		return
	}
	r.awaited = slices.DeleteFunc(r.awaited, func(name string) bool {
		if c := d.Capability(name); c != nil && c.near(r.want[name], values[name]) {
			return true
		}
		moving := r.underWay(name, values)
		r.moving = r.moving || moving
		return moving
	})
	if len(r.awaited) == 0 {
		close(r.done)
	}
}

// underWay reports whether a cover, which may take a minute, has set off in the right direction.
func (r *request) underWay(name string, values State) bool {
	from, known := r.before[Position].(float64)
	goal, ok := r.want[Position].(float64)
	switch {
	case name == Open && r.want[Open] == true:
		goal = 100
	case name != Open && (name != Position || !ok):
		return false
	}
	if at, ok := values[Position].(float64); ok && known && math.Abs(goal-at) < math.Abs(goal-from) {
		return true
	}
	return values[Moving] == "opening" && goal > from || values[Moving] == "closing" && (goal < from || !known && goal < 100)
}

// cause finds the latest call that explains a value. A value that goes against a request is someone else's doing.
func (e *entry) cause(name string, v any) *agent.Call {
	for _, r := range slices.Backward(e.requests) {
		want, asked := r.want[name]
		_, number := v.(float64)
		switch {
		case asked && (number || e.device.Capability(name).near(want, v)):
			return r.cause
		case asked:
			return nil
		case r.want[Activate] == true || slices.Contains(follows, name) && (name != On || v == true || r.want[Mode] != nil):
			return r.cause
		}
	}
	return nil
}

// follows are the capabilities that change when another is set: a light comes on with its brightness.
var follows = []string{On, Brightness, Color, ColorTemp, Open, Position, Moving, Speed, Mode, Playing}

// near allows for the rounding of a device's own scale.
func (c *Capability) near(want, got any) bool {
	a, number := want.(float64)
	b, ok := got.(float64)
	switch {
	case c.Type == RGB:
		return sameHue(want, got)
	case !number || !ok:
		return want == got
	case c.Name == ColorTemp:
		return math.Abs(1e6/a-1e6/b) <= 8 // mireds
	case c.Unit == "%":
		return math.Abs(a-b) <= max(1, c.Step/2)
	}
	return math.Abs(a-b) <= max(c.Step/2, 0.051)
}
