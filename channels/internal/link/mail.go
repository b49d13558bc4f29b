package link

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/tape"
)

const (
	mailKey = "out/" // + a number, in 16 hex digits

	maxLetters     = 2000
	maxLettersEach = 200
	maxMail        = 2 << 20 // bytes of text

	pushAfter  = 5 * time.Second
	pushWithin = 5 * time.Minute // after a restart, an older reply has had its push
	sweepAfter = time.Second     // gathers many deletions into one commit
)

// envelope is a reply as the tape has it. That is its only copy, so that forgetting reaches it.
type envelope struct {
	reply
	Session tape.Session `json:"session"`
	Peer    string       `json:"peer"`
}

type state int

const (
	held   state = iota // for its peer
	queued              // in the outbox
	sent
)

// letter stands for a reply that is not known to have arrived.
type letter struct {
	key, peer, id string
	size          int
	unsaved       *envelope // if the tape would not take it
	state         state
	tries         int // connections that the broker ended while it was on its way
	push          *time.Timer
}

// mail is the letters, oldest first.
type mail struct {
	host   *agent.Host
	opts   *Options
	outbox *outbox

	mu      sync.Mutex
	loaded  bool
	last    uint64 // the number in the latest key
	letters []*letter
	readers map[string]int // connections that listen, by peer
	spent   []tape.Record  // deletions that wait for the sweeper
	sweeper *time.Timer

	sweeping sync.Mutex // lets a stop wait for a sweep
}

// load posts what an earlier run left.
func (m *mail) load() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.loaded {
		return nil
	}
	records, err := m.host.Tape().Records(m.opts.Plugin, mailKey)
	for _, r := range records {
		m.last, _ = strconv.ParseUint(r.Key[len(mailKey):], 16, 64)
		var e envelope
		if json.Unmarshal(r.Value, &e) == nil {
			m.add(r.Key, e)
		}
	}
	m.loaded = err == nil
	return err
}

func (m *mail) newKey() (string, error) {
	err := m.load()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last++
	return fmt.Sprintf("%s%016x", mailKey, m.last), err
}

// post sends a reply, which should be on the tape under key.
func (m *mail) post(key string, e envelope, saved bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.add(key, e)
	if !saved {
		l.unsaved = &e
	}
	for victim := m.excess(); victim != nil; victim = m.excess() {
		m.host.Log.Warn("too many replies are waiting, so the oldest is dropped: the history still has it", "peer", victim.peer)
		m.drop(func(l *letter) bool { return l == victim })
	}
}

func (m *mail) add(key string, e envelope) *letter {
	l := &letter{key: key, peer: e.Peer, id: e.ID, size: len(e.Text)}
	m.letters = append(m.letters, l)
	if !m.holds(l) {
		l.state = queued
		m.outbox.post(l)
	}
	if push, ok := agent.Lookup[channels.Push](m.host); ok && m.opts.Receipts && m.host.Now().Sub(e.Time) < pushWithin {
		l.push = time.AfterFunc(pushAfter, func() { push.Push(tape.Session(m.opts.Channel+":"+e.Peer), e.Text) })
	}
	return l
}

// holds reports whether a letter must wait for its peer, who gets one at a
// time: a phone that connects anew while several were on their way would get the latest first.
func (m *mail) holds(l *letter) bool {
	return m.opts.Receipts && (m.readers[l.peer] == 0 || m.oldest(l.peer) != l)
}

// oldest is for a peer who has a letter.
func (m *mail) oldest(peer string) *letter {
	return m.letters[slices.IndexFunc(m.letters, func(l *letter) bool { return l.peer == peer })]
}

// excess is the letter to give up, if one must go: the oldest of the peer who has most.
func (m *mail) excess() *letter {
	counts, size, hoarder := map[string]int{}, 0, ""
	for _, l := range m.letters {
		if counts[l.peer]++; counts[l.peer] > counts[hoarder] {
			hoarder = l.peer
		}
		size += l.size
	}
	if counts[hoarder] <= maxLettersEach && len(m.letters) <= maxLetters && size <= maxMail {
		return nil
	}
	return m.oldest(hoarder)
}

// open gives the payload of a letter that has left the outbox, or nil if it has been forgotten.
func (m *mail) open(l *letter) ([]byte, error) {
	m.mu.Lock()
	l.state = sent
	e := l.unsaved
	m.mu.Unlock()
	if e == nil {
		if err := m.host.Load(l.key, &e); err != nil {
			return nil, err
		}
	}
	if e == nil {
		m.settle(func(other *letter) bool { return other == l })
		return nil, nil
	}
	out := e.reply
	if out.Text == "" && l.size > 0 {
		out.Text = "(forgotten)"
	}
	return encode(out), nil
}

// resend puts letters that were sent back into the outbox, ahead of the rest.
func (m *mail) resend(pick func(*letter) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.repost(pick)
}

func (m *mail) repost(pick func(*letter) bool) {
	var again []*letter
	for _, l := range m.letters {
		if l.state != queued && pick(l) && !m.holds(l) {
			l.state, again = queued, append(again, l)
		}
	}
	m.outbox.putBack(again)
}

// settle is the end of letters. A crash in the next moment would only repeat them.
func (m *mail) settle(pick func(*letter) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drop(pick)
}

func (m *mail) drop(pick func(*letter) bool) {
	m.letters = slices.DeleteFunc(m.letters, func(l *letter) bool {
		if !pick(l) {
			return false
		}
		if l.push != nil {
			l.push.Stop()
		}
		if l.state == queued {
			m.outbox.recall(l)
		}
		m.spent = append(m.spent, tape.Record{Space: m.opts.Plugin, Key: l.key})
		return true
	})
	m.repost(func(next *letter) bool { return next.state == held })
	if len(m.spent) > 0 && m.sweeper == nil {
		m.sweeper = time.AfterFunc(sweepAfter, m.sweep)
	}
}

// sweep deletes the settled letters from the tape.
func (m *mail) sweep() {
	m.sweeping.Lock()
	defer m.sweeping.Unlock()
	m.mu.Lock()
	spent := m.spent
	m.spent, m.sweeper = nil, nil
	m.mu.Unlock()
	if len(spent) == 0 {
		return
	}
	if err := m.host.Tape().Commit(tape.Batch{Records: spent}); err != nil {
		m.host.Log.Warn("replies were delivered, and will be again at the next start", "err", err)
	}
}

// Listening counts a peer's connections that subscribe to its out topic. A new one is sent all that was missed.
func (l *Link) Listening(peer string, starts bool) {
	m := &l.mail
	m.mu.Lock()
	defer m.mu.Unlock()
	if starts {
		m.readers[peer]++
		m.repost(func(missed *letter) bool { return missed.peer == peer })
	} else if m.readers[peer]--; m.readers[peer] == 0 {
		delete(m.readers, peer)
		l.hangUp(peer)
	}
}

// Received takes a peer's receipt for what came on its out topic.
func (l *Link) Received(peer string, payload []byte) {
	var got struct{ ID string }
	_ = json.Unmarshal(payload, &got) // it is peep's own
	l.mail.settle(func(own *letter) bool { return own.peer == peer && own.id == got.ID })
}
