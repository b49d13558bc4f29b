// Package update replaces a board's peep over the air, with a bundle that its
// owner has signed. It is also what confirms a new binary, however that came: a
// build without it is always rolled back. See docs/update.md.
package update

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/command"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/slot"
)

const name = "update"

var errNotInstalled = errors.New("this peep does not run from slots, so it cannot update itself: install it with `peep deploy`")

// New returns the plugin.
func New() agent.Plugin {
	return &plugin{config: config{Trial: 20 * time.Second, Wait: 2 * time.Minute}}
}

type config struct {
	Trial time.Duration `range:"1s,1m"`  // twice this must fit in the launcher's limit
	Wait  time.Duration `range:"0s,10m"` // for talk to end
}

type plugin struct {
	config  config
	host    *agent.Host
	slots   slot.Dir // empty unless the launcher started this process
	onTrial bool
	jobs    chan job

	mu      sync.Mutex
	busy    bool
	refusal string // why the last download was not installed
}

// job is what is left of a command once it has answered.
type job struct {
	asker   agent.Message
	install func(context.Context) error // nil if the slot is ready
}

// status is the value of the command update.status.
type status struct {
	slot.State
	Busy  bool   `json:"busy,omitempty"` // fetching, or about to restart
	Error string `json:"error,omitempty"`
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.jobs = host, make(chan job, 1)
	p.slots, p.onTrial = slot.Launched()
	return nil
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	if p.slots == "" {
		return nil, nil
	}
	return []agent.Channel{{Name: name, Run: p.run}}, nil
}

type request struct {
	URL string `json:"url"`
}

func (p *plugin) Commands() []agent.Command {
	return []agent.Command{
		command.New(name, agent.Owner, func(ctx context.Context, args request) (any, error) {
			return p.begin(ctx, func(j *job, now slot.State) (slot.Release, error) { return p.fetch(ctx, j, now, args.URL) })
		}),
		command.New("update.rollback", agent.Owner, func(ctx context.Context, _ struct{}) (any, error) {
			return p.begin(ctx, func(*job, slot.State) (slot.Release, error) { return p.slots.Back() })
		}),
		command.New("update.restart", command.Local, func(ctx context.Context, _ struct{}) (any, error) {
			return p.begin(ctx, func(_ *job, now slot.State) (slot.Release, error) { return now.Other, nil })
		}),
		command.New("update.status", agent.Owner, func(context.Context, struct{}) (any, error) { return p.status() }),
	}
}

func (p *plugin) status() (s status, err error) {
	if p.slots == "" {
		return s, errNotInstalled
	}
	p.mu.Lock()
	s.Busy, s.Error = p.busy, p.refusal // first, so that the slots are no older
	p.mu.Unlock()
	s.State, err = p.slots.State()
	return s, err
}

// begin admits one job at a time, and answers with the release that it is to bring.
func (p *plugin) begin(ctx context.Context, prepare func(*job, slot.State) (slot.Release, error)) (any, error) {
	now, err := p.status()
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	busy := p.busy || now.Stage == slot.OnTrial
	if !busy {
		p.busy, p.refusal = true, ""
	}
	p.mu.Unlock()
	if busy {
		return nil, slot.ErrBusy
	}
	j := job{asker: command.Caller(ctx)}
	release, err := prepare(&j, now.State)
	if err != nil {
		p.end("")
		return nil, err
	}
	p.jobs <- j
	return release, nil
}

func (p *plugin) end(refusal string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy, p.refusal = false, refusal
}

// fetch reads and vets a bundle's head. The rest is left to the job, since a
// call may last only a minute, and ends when its caller hangs up.
func (p *plugin) fetch(call context.Context, j *job, now slot.State, address string) (slot.Release, error) {
	if !isURL(address) {
		return slot.Release{}, errors.New(`no bundle is named: give its address, as in {"url":"https://nas/peep/"}`)
	}
	download, cancel := context.WithCancelCause(context.Background())
	follow := func(ctx context.Context) func() bool {
		return context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
	}
	defer follow(call)()
	b, err := openBundle(download, locate(address, now.Current.Arch), nil, p.host.Device.Home)
	if err == nil {
		if err = b.suits(now.Current, false); err != nil {
			b.Close()
		}
	}
	if err != nil {
		return slot.Release{}, err
	}
	j.install = func(ctx context.Context) error {
		defer b.Close()
		defer follow(ctx)()
		p.host.Report(name, agent.OK, "fetching "+b.Version)
		return p.slots.Install(b.Release, b)
	}
	return b.Release, nil
}

func (p *plugin) run(ctx context.Context) error {
	if p.onTrial {
		if err := p.prove(ctx); ctx.Err() != nil {
			return nil
		} else if err != nil {
			p.host.Stop(errors.Join(fmt.Errorf("this update has failed its trial: %w", err), p.slots.Reject(err.Error())))
			return nil
		}
		p.onTrial = false
	}
	p.tellAsker(ctx)
	var asker agent.Message
	defer func() { p.leaveNote(asker) }()
	for {
		stale, err := p.report()
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-stale:
		case j := <-p.jobs:
			if p.do(ctx, j) {
				asker = j.asker
				p.host.Stop(nil) // systemd starts the launcher again
				return nil
			}
		}
	}
}

// do reports whether it is time to restart.
func (p *plugin) do(ctx context.Context, j job) bool {
	var refusal string
	if j.install != nil {
		if err := j.install(ctx); err != nil && !errors.Is(err, slot.ErrSame) {
			refusal = err.Error()
			defer p.tell(ctx, j.asker, "The update was not installed: "+refusal)
		}
	}
	now, err := p.slots.State()
	if refusal != "" || err != nil || now.Stage != slot.Waiting {
		p.end(refusal)
		return false
	}
	news := "restarting to try " + now.Other.Version
	p.host.Report(name, agent.OK, news)
	p.host.Log.Info(news) // the health list logs only a change of condition
	awaitQuiet(ctx, p.host, p.config.Wait)
	return true
}

// awaitQuiet returns when peep has been idle for a moment, or at the limit. No
// ring outlasts a restart, so an alarm first gets its chance to wake someone.
func awaitQuiet(ctx context.Context, host *agent.Host, limit time.Duration) {
	const moment = 2 * time.Second // the gap before a follow-up, and time for a last reply to leave
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	events, quiet := host.Subscribe(ctx), time.NewTimer(moment)
	for {
		select {
		case <-ctx.Done():
			return
		case e := <-events:
			if _, changed := e.(agent.Phase); changed {
				quiet.Reset(moment)
			}
		case <-quiet.C:
			if bell, ok := agent.Lookup[jobs.Bell](host); ok && bell.Ringing() {
				quiet.Reset(moment)
			} else if host.Status().Phase == agent.Idle {
				return
			}
		}
	}
}
