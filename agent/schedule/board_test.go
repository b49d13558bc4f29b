package schedule

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/recovery"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

// board is a device in a synctest bubble: a real tape and kernel, with its
// clock, power, model and channels in the test's hands.
type board struct {
	tape.Store
	t      *testing.T
	device agent.Device
	beat   beatConfig
	host   *agent.Host
	off    func()

	mu        sync.Mutex
	offset    time.Duration // of the wall clock from the bubble's
	booted    time.Time
	boots     int
	stepped   func()
	lastWord  int // the power fails after this many commits, unless 0
	full      bool
	refusing  bool
	heard     []string
	insistent []bool // of each notice
	script    []agent.Response
	tally
}

// onBoard runs a test on a board that is switched on at noon on Friday 14 June 2030, in Paris.
func onBoard(t *testing.T, test func(*board)) {
	synctest.Test(t, func(t *testing.T) {
		b := &board{Store: agenttest.Tape(t), t: t, device: agenttest.Device(t), beat: Heartbeat().(*heartbeat).config}
		var err error
		b.device.Zone, err = time.LoadLocation("Europe/Paris")
		rig.Check(t, err)
		b.boot("2030-06-14 12:00")
		defer func() { b.off() }()
		test(b)
	})
}

func (b *board) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

// boot cuts the power, and comes back with the clock showing face.
func (b *board) boot(face string) {
	if b.off != nil {
		b.off()
	}
	b.locked(func() { b.boots, b.booted, b.lastWord = b.boots+1, time.Now(), 0 })
	b.setClock(face)
	b.start()
}

// start begins `peep run`.
func (b *board) start() {
	k, err := agent.New(agent.Options{
		Device: b.device, Store: b, Now: b.now,
		Plugins: []agent.Plugin{recovery.New(), slash.New(), newPlugin(b), &heartbeat{config: b.beat}, b, loop.New()},
	})
	rig.Check(b.t, err)
	channels, err := k.Channels()
	rig.Check(b.t, err)
	ctx, stop := context.WithCancel(b.t.Context())
	var running sync.WaitGroup
	for _, c := range channels {
		running.Go(func() { _ = c.Run(ctx) }) // recovery's fails with the power
	}
	b.host, b.off = k.Host("test"), func() { stop(); running.Wait(); k.Close() }
	synctest.Wait()
}

func (b *board) setClock(face string) {
	to, err := time.ParseInLocation("2006-01-02 15:04", face, b.device.Zone)
	rig.Check(b.t, err)
	stepped := func() {}
	b.locked(func() {
		if b.offset = time.Until(to); b.stepped != nil {
			stepped = b.stepped
		}
	})
	stepped()
	synctest.Wait()
}

func (b *board) now() (now time.Time) {
	b.locked(func() { now = time.Now().Add(b.offset).In(b.device.Zone) })
	return now
}

func (b *board) Uptime() (boot string, up time.Duration) {
	b.locked(func() { boot, up = fmt.Sprint(b.boots), time.Since(b.booted) })
	return boot, up
}

func (b *board) Watch(ctx context.Context, stepped func()) error {
	b.locked(func() { b.stepped = stepped })
	<-ctx.Done()
	return nil
}

func (b *board) dead() bool { return b.lastWord > 0 && b.commits >= b.lastWord }

func (b *board) Commit(batch tape.Batch) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(batch.Entries)+len(batch.Records) == 0 {
		return nil
	}
	if b.dead() || b.full {
		return errors.New("cannot write")
	}
	b.commits++
	return b.Store.Commit(batch)
}

func (*board) Name() string { return "board" }

func (b *board) Admit(_ context.Context, msg *agent.Message) (err error) {
	b.locked(func() {
		if b.refusing && msg.Background {
			err = errors.New("too many messages")
		}
	})
	return err
}

// Complete follows the script, and then says "done".
func (b *board) Complete(_ context.Context, req agent.Request, say func(string)) (agent.Response, error) {
	resp := agent.Response{Text: "done"}
	b.locked(func() {
		if b.requests = append(b.requests, req); len(b.script) > 0 {
			resp, b.script = b.script[0], b.script[1:]
		}
	})
	if resp.Model == "down" {
		return agent.Response{}, errors.New("the model is down")
	}
	say(resp.Text)
	return resp, nil
}

func (b *board) then(script ...agent.Response) { b.locked(func() { b.script = script }) }

func calls(tool, args string) agent.Response {
	return agent.Response{Calls: []agent.Call{{ID: "call", Name: tool, Args: args}}}
}

func (b *board) Tools() []agent.Tool {
	return []agent.Tool{
		{Name: "water", Level: agent.Household, Run: func(context.Context, agent.Call) (string, error) {
			b.locked(func() { b.runs++ })
			return "watered", nil
		}},
		{Name: "slow", Level: agent.Household, Run: func(ctx context.Context, _ agent.Call) (string, error) {
			pause.For(ctx, 50*time.Second)
			return "at last", nil
		}},
	}
}

func (b *board) Dispatch(ctx context.Context, t *agent.Turn) error {
	now := b.now()
	b.locked(func() {
		if m := t.Message; m.Background && t.Reply != "" && m.Channel != beatName && !b.dead() {
			b.heard = append(b.heard, fmt.Sprintf("%s %s: %s", now.Format("Mon 15:04:05"), m.Peer, t.Reply))
			b.insistent = append(b.insistent, jobs.NoticeOf(ctx).Insists)
		}
	})
	return nil
}

func ann(text string) agent.Message {
	return agent.Message{Channel: "mqtt", Peer: "ann", Level: agent.Household, Text: text}
}

func (b *board) try(line string) (string, error) {
	defer synctest.Wait()
	return b.host.Ask(b.t.Context(), ann(line))
}

// do types a line, and checks the reply if one is given.
func (b *board) do(line string, want ...string) {
	b.t.Helper()
	got, err := b.try(line)
	if rig.Check(b.t, err); want != nil {
		rig.Equal(b.t, got, strings.Join(want, "\n"))
	}
}

// pass lets time go by, and checks the notices since the last time.
func (b *board) pass(d time.Duration, want ...string) {
	b.t.Helper()
	rig.Equal(b.t, b.listen(d), want)
}

func (b *board) listen(d time.Duration) (heard []string) {
	time.Sleep(d)
	synctest.Wait()
	b.locked(func() { heard, b.heard = b.heard, nil })
	return heard
}

func (b *board) fault(part string) string {
	for _, h := range b.host.Status().Health {
		if h.Part == part {
			return h.Detail
		}
	}
	return ""
}

// tally is what the board has been asked to do so far.
type tally struct {
	commits, runs int
	requests      []agent.Request
}

func (b *board) seen() (t tally) {
	b.locked(func() { t = b.tally })
	return t
}
