// Package telegram is a Telegram bot. docs/telegram.md says what it does.
//
// The poller puts each message that is for peep in the inbox, on the tape,
// before it lets Telegram forget it. A chat's lane makes turns of them, and a
// turn's first commit takes them out of the inbox. Its last puts the reply in
// the outbox, also on the tape, which the sender empties. So a restart at any
// point neither loses a message nor runs one twice.
package telegram

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/cli"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/remote"
)

const (
	name = "telegram"

	burstGap     = 2 * time.Second // a pause that ends a burst of messages
	longestPause = time.Minute     // between tries
)

// New returns the plugin. List it after any that edits replies.
func New() agent.Plugin {
	return &plugin{config: config{URL: "https://api.telegram.org"}, firstPause: time.Second, after: time.After}
}

type config struct {
	Token string
	Allow []int64 // users, who are owners, and groups, whose ids are negative
	URL   string
}

type plugin struct {
	config config
	host   *agent.Host
	api    *api // nil with no token
	outbox outbox
	health health

	staged   agent.Key[[]*letter] // the turn's reply, once it is on its way to the tape
	decoding sync.Mutex           // a voice note takes megabytes, so there is one at a time

	firstPause time.Duration
	after      func(time.Duration) <-chan time.Time // times a burst
}

func (*plugin) Name() string  { return name }
func (p *plugin) Config() any { return &p.config }

var tokenForm = lazy.Regexp(`^(?:bot)?(\d+:[\w-]+)$`)

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.health.host, p.outbox.host = host, host, host
	token := strings.TrimSpace(p.config.Token)
	if token == "" && len(p.config.Allow) == 0 {
		return nil
	}
	form := tokenForm().FindStringSubmatch(token)
	if form == nil {
		return errors.New("telegram.token is not a bot's token, which looks like 123456:ABC-def: get one from @BotFather")
	}
	base := strings.TrimRight(strings.TrimSpace(p.config.URL), "/")
	if _, ok := remote.WebURL(base); !ok {
		return errors.New("telegram.url is not an http or https URL: leave it out to use Telegram's own server")
	}
	p.api = &api{remote.Server{URL: base, Key: form[1], Section: name}, remote.Private(pollTime + 20*time.Second)}
	return p.outbox.load()
}

func (p *plugin) Channels() ([]agent.Channel, error) {
	if p.api == nil {
		return nil, nil
	}
	return []agent.Channel{{Name: name, Run: p.serve}}, nil
}

func (p *plugin) serve(ctx context.Context) error {
	defer p.api.client.CloseIdleConnections()
	ctx, fail := context.WithCancelCause(ctx)
	r := &run{plugin: p, fail: fail, lanes: map[laneKey]chan *post{}, calls: map[address]call{}}
	r.start(func() error { return r.send(ctx) })
	r.start(func() error { return r.poll(ctx) })
	r.workers.Wait()
	return context.Cause(ctx)
}

// run is the plugin from one start of its channel until it fails or peep stops.
type run struct {
	*plugin
	workers sync.WaitGroup
	fail    context.CancelCauseFunc

	// These are the poller's.
	me    identity
	lanes map[laneKey]chan *post
	calls map[address]call // who last spoke to peep in each group
	next  uint64           // numbers the inbox
}

// start runs a worker, whose error or panic ends the run. The next starts from what is on the tape.
func (r *run) start(work func() error) {
	r.workers.Go(func() {
		if err := contain.Call(name, work); err != nil {
			r.fail(err)
		}
	})
}

// Checks leaves getUpdates alone, since a second poller would cut off the first.
func (p *plugin) Checks() []cli.Check {
	return []cli.Check{{Part: name, Run: func(ctx context.Context, exam *cli.Exam) {
		if p.api == nil {
			exam.Off(name, "no bot: set telegram.token in peep.yaml to use one")
			return
		}
		var bot user
		if err := p.api.call(ctx, "getMe", struct{}{}, &bot); err != nil {
			exam.Fail(name, "%v", err)
			return
		}
		exam.OK(name, "the token is @%s's; ids in telegram.allow: %d", bot.Username, len(p.config.Allow))
	}}}
}
