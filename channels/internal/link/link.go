// Package link is peep's remote API on one broker: the house's, or its own.
// docs/mqtt.md gives the topics and payloads.
//
// A [Link] turns requests into turns, and turns into messages. Those wait in
// an outbox, so that no turn waits for the network, and a reply is also mail on
// the tape until it is known to have arrived. One connection after another
// empties the outbox. A payload belongs to whoever was handed it last.
package link

import (
	"cmp"
	"context"
	"net"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

// Options say which broker a link is on, and who is there.
type Options struct {
	Plugin  string                        // whose host the link is given
	Channel string                        // of its messages, and so the start of its sessions' names
	Level   func(peer string) agent.Level // "" is whoever publishes on a topic that names no peer
	// Bars, if set, says why a peer may not use call and media.
	Bars func(peer string) error

	Dial               func(context.Context) (net.Conn, error)
	Username, Password string
	Keepalive          time.Duration // 0 for a broker in this process
	Report             func(error)   // hears why a connection ended, or with nil that one is up

	// Greeting, if set, gives a message to retain at each connection.
	Greeting func() (topic string, payload []byte)
	// Receipts says that the broker calls [Link.Listening] and [Link.Received].
	// A reply then waits for its peer, not just the broker, and is pushed if that takes long.
	Receipts bool
}

// Link has the hooks that carry a turn's reply. A plugin embeds it, and opens
// it in Setup; until then it does nothing.
type Link struct {
	opts   Options
	host   *agent.Host
	prefix string // of its topics, which the rest of the package names without it
	outbox outbox
	mail   mail
	staged agent.Key[staged]
	rider  Rider // may be nil
	snubs  int   // greetings in a row that ended a connection

	inbox    chan job // in the order in which the kernel must see them
	controls chan job
	speech   chan job
	warnings *rate.Limiter // so that a flood does not fill the log

	mu       sync.Mutex
	pending  map[requestKey]*request // received, and not yet ended
	lists    []seenIDs               // the latest first
	calls    []*running
	behind   map[string]chan struct{} // by peer: closed once its latest request, held up by sound, is the kernel's
	recitals map[string]*recital      // the latest, by peer
}

// Open readies the link. [Link.Serve] connects it.
func (l *Link) Open(host *agent.Host, opts Options) {
	l.opts, l.host, l.prefix = opts, host, Prefix(host.Device)
	l.warnings = rate.NewLimiter(rate.Every(10*time.Second), 20)
	l.outbox.ready = make(chan struct{}, 1)
	l.mail = mail{host: host, opts: &l.opts, outbox: &l.outbox, readers: map[string]int{}}
	l.inbox, l.controls, l.speech = make(chan job, maxPending+maxCalls), make(chan job, maxControls), make(chan job, maxSpeech)
	l.pending, l.behind, l.recitals = map[requestKey]*request{}, map[string]chan struct{}{}, map[string]*recital{}
}

// Prefix starts every topic of a device.
func Prefix(d agent.Device) string { return "peep/" + d.Name + "/" }

// Serve runs turns under ctx, so that they outlast any one connection. The
// connection in turn outlasts them, to carry their last words.
func (l *Link) Serve(ctx context.Context) error {
	if err := l.mail.load(); err != nil {
		return err
	}
	defer l.mail.sweep()
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	linked, hangUp := lingering(ctx)
	defer hangUp(nil)

	workers.Go(func() { work(ctx, l.speech) })
	workers.Go(func() { work(ctx, l.controls) })
	workers.Go(func() { work(ctx, l.inbox); hangUp(nil) })
	l.keep(linked)
	return nil
}

// receive sorts what comes from the broker. It never waits for the network or a turn.
func (l *Link) receive(topic string, payload []byte) {
	switch kind, rest, _ := strings.Cut(topic, "/"); kind {
	case "in":
		req, err := parseRequest(payload)
		l.request(rest, req, err)
	case "media":
		req, err := parseMedia(payload)
		peer := strings.TrimSuffix(rest, "/in")
		l.request(peer, req, cmp.Or(l.barred(peer), err))
	case "call":
		l.call(rest, payload)
	case "set":
		l.set(rest, payload)
	case "say":
		l.say(payload)
	}
}

func (l *Link) barred(peer string) error {
	if l.opts.Bars == nil {
		return nil
	}
	return l.opts.Bars(peer)
}

// from is a message of a peer's, as yet without words.
func (l *Link) from(peer string) agent.Message {
	return agent.Message{Channel: l.opts.Channel, Peer: peer, Session: tape.Session(l.opts.Channel + ":" + peer), Level: l.opts.Level(peer)}
}

// Dismiss cancels all that a peer has asked for, and drops its mail.
func (l *Link) Dismiss(peer string, why error) error {
	err := l.mail.load()
	defer l.mail.sweep()
	l.cancel(why, func(req *request) bool {
		req.dismissed = req.dismissed || req.peer == peer
		return req.dismissed
	})
	l.hangUp(peer)
	l.mail.settle(func(own *letter) bool { return own.peer == peer })
	return err
}
