package link

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels/internal/packet"
	"example.com/peep/internal/command"
	"example.com/peep/internal/limits"
)

const (
	maxCalls     = 256 // running at once
	maxCallsEach = 16
	callTimeout  = time.Minute
)

// call is what came on call/<peer>.
type call struct {
	ID      id
	Command string
	Args    json.RawMessage
}

// result goes on result/<peer>.
type result struct {
	ID    id     `json:"id"`
	Done  bool   `json:"done,omitempty"`
	Value any    `json:"value,omitempty"`
	Error string `json:"error,omitempty"`
}

// parseCall reads JSON, or the bare name of a command.
func parseCall(payload []byte) (c call, err error) {
	switch body, limit := trim(payload), packet.Limit("call"); {
	case len(payload) > limit:
		err = fmt.Errorf("the call is over the limit of %d bytes: send less", limit)
	case !bytes.HasPrefix(body, []byte("{")):
		c.Command = string(body)
	default:
		if err = json.Unmarshal(body, &c); err != nil {
			err = fmt.Errorf(`the call cannot be read (%w): send JSON such as {"id":1,"command":"history"}`, err)
		}
	}
	return c, err
}

func (l *Link) call(peer string, payload []byte) {
	c, err := parseCall(payload)
	send := func(r result) { l.outbox.offer("result/"+peer, message{topic: "result/" + peer, payload: encode(r)}) }
	finish := func(value any, err error) {
		if err != nil {
			send(result{ID: c.ID, Done: true, Error: err.Error()})
		} else {
			send(result{ID: c.ID, Done: true, Value: value})
		}
	}
	if err == nil {
		err = cmp.Or(CheckPeer(peer), l.barred(peer))
	}
	abandoned, abandon := context.WithCancel(context.Background())
	run := &running{peer, abandon}
	if err == nil && !l.enterCall(run) {
		err = fmt.Errorf("too many calls are running (the limit is %d for a peer and %d in all): wait for the results", maxCallsEach, maxCalls)
	}
	if err != nil {
		finish(nil, err)
		return
	}
	l.inbox <- func(ctx context.Context, calls *sync.WaitGroup) {
		calls.Go(func() {
			defer context.AfterFunc(ctx, abandon)()
			value, err := l.run(abandoned, peer, c, func(v any) { send(result{ID: c.ID, Value: v}) })
			l.leaveCall(run)
			finish(value, err)
		})
	}
}

func (l *Link) run(ctx context.Context, peer string, c call, progress func(any)) (any, error) {
	if c.Command == "stop" { // sound comes before a turn and outlasts it, so only the link can stop that
		l.cancel(errors.New("stopped, as asked"), func(req *request) bool { return req.peer == peer && req.held })
		l.silence(peer)
	}
	// A command may speak for its caller, and the reply to that is no notice.
	caller, key := l.from(peer), requestKey{peer, stringID(randomText())}
	caller.ID, caller.Watch = string(key.id), func(e agent.Event) { l.stream(key, e) }
	if caller.Level < agent.Owner && limits.Reined(l.host, caller.Session) {
		caller.Level = agent.Guest
	}
	ctx, cancel := context.WithTimeout(command.From(ctx, caller), callTimeout)
	defer cancel()
	table, _ := agent.Lookup[command.Table](l.host)
	value, err := table.Run(ctx, c.Command, c.Args, progress)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		err = errors.New("the call ran past the limit of a minute: try it again")
	}
	return value, err
}

// running is a call under way.
type running struct {
	peer   string
	cancel func()
}

// enterCall reports whether there was room for a call.
func (l *Link) enterCall(call *running) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := slices.DeleteFunc(slices.Clone(l.calls), func(other *running) bool { return other.peer != call.peer })
	if len(l.calls) >= maxCalls || len(own) >= maxCallsEach {
		return false
	}
	l.calls = append(l.calls, call)
	return true
}

func (l *Link) leaveCall(call *running) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = slices.DeleteFunc(l.calls, func(other *running) bool { return other == call })
}

// hangUp ends the calls of a peer who is gone, and the sound that it was being sent.
func (l *Link) hangUp(peer string) {
	l.silence(peer)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, call := range l.calls {
		if call.peer == peer {
			call.cancel()
		}
	}
}
