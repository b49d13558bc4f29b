package link

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"example.com/peep/agent"
)

const (
	maxPending     = 512
	maxPendingEach = 64       // above the kernel's own limit, so that a "stop" still gets in
	maxPendingSize = 16 << 20 // bytes of photos and sound
)

// request takes what came from a peer, or the reason why it cannot be read.
func (l *Link) request(peer string, req *request, err error) {
	req.peer, req.named = peer, req.id != ""
	if err = cmp.Or(err, CheckPeer(peer)); err == nil {
		err = l.admit(req)
	}
	if err != nil {
		l.refuse(req.requestKey, err)
	}
}

// admit queues a request, unless it has come before. A request reaches the tape
// before it stops being pending, so looking in this order cannot miss it.
func (l *Link) admit(req *request) error {
	if !req.named {
		req.id = stringID(randomText())
	}
	pending, full := l.crowd(req)
	if req.named && (pending || full == nil) {
		seen, err := l.seen(req.requestKey)
		if err != nil {
			return err
		}
		if seen {
			l.stream(req.requestKey, agent.Accepted{})
			return nil
		}
	}
	if pending || full != nil {
		return full
	}
	req.life, req.cancel = context.WithCancelCause(context.Background())
	l.mu.Lock()
	l.pending[req.requestKey] = req
	l.mu.Unlock()
	l.inbox <- func(ctx context.Context, turns *sync.WaitGroup) { l.begin(ctx, req, turns) } // it has room for all that are pending
	return nil
}

// crowd reports whether req is pending already, or else why there is no room for it.
func (l *Link) crowd(req *request) (pending bool, full error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	own, size := 0, len(req.media)
	for key, other := range l.pending {
		if key.peer == req.peer {
			own++
		}
		size += len(other.media)
	}
	switch {
	case l.pending[req.requestKey] != nil:
		return true, nil
	case own >= maxPendingEach || len(l.pending) >= maxPending:
		return false, fmt.Errorf("too many messages came at once (the limit is %d for a peer and %d in all): wait for the replies", maxPendingEach, maxPending)
	case len(req.media) > 0 && size > maxPendingSize:
		return false, fmt.Errorf("photos and sound are waiting (the limit is %d MiB): send it again after the replies", maxPendingSize>>20)
	}
	return false, nil
}

// begin gives a request its place in the kernel's queue. Sound gets one once it
// is words, and the peer's later requests wait behind it.
func (l *Link) begin(ctx context.Context, req *request, turns *sync.WaitGroup) {
	l.silence(req.peer)
	turn, cancel := context.WithCancelCause(ctx)
	context.AfterFunc(req.life, func() { cancel(context.Cause(req.life)) })
	submit := func() (*agent.Ticket, error) {
		if req.listen {
			req.recital = l.recite(ctx, req.requestKey, turns) // which outlasts the turn
		}
		return l.host.Submit(turn, l.message(req))
	}
	ahead, release := l.hold(req)
	if release == nil {
		ticket, err := submit()
		turns.Go(func() { l.finish(req, ticket, err) })
		return
	}
	turns.Go(func() {
		var ticket *agent.Ticket
		err := l.prepare(turn, req, ahead)
		if err == nil {
			ticket, err = submit()
		}
		release()
		l.finish(req, ticket, err)
	})
}

// prepare makes words of a request's sound, and waits for the request ahead of it.
func (l *Link) prepare(turn context.Context, req *request, ahead <-chan struct{}) (err error) {
	if req.sound {
		err = l.transcribe(turn, req)
	}
	if ahead != nil {
		<-ahead
	}
	return cmp.Or(context.Cause(turn), err)
}

// finish waits for a request's turn, unless err says why it has none, and then forgets the request.
func (l *Link) finish(req *request, ticket *agent.Ticket, err error) {
	if err == nil {
		_, err = ticket.Wait()
	}
	if answered := l.end(req); !answered && err != nil {
		l.refuse(req.requestKey, err) // refused, or cancelled in the queue, where no hook sees it
	}
	req.recital.finish()
	req.cancel(nil)
	if len(req.media) > 1<<20 {
		time.AfterFunc(time.Second, debug.FreeOSMemory) // of its copies: an idle peep would not collect for minutes
	}
}

// hold puts sound, and whatever its peer sends after it, in line: the request waits
// for ahead, if any, and then calls release. One that need not wait gets neither.
func (l *Link) hold(req *request) (ahead <-chan struct{}, release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ahead = l.behind[req.peer]
	req.held = req.sound || ahead != nil
	if !req.held {
		return nil, nil
	}
	own := make(chan struct{})
	l.behind[req.peer] = own
	return ahead, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		req.held = false
		if l.behind[req.peer] == own {
			delete(l.behind, req.peer)
		}
		close(own)
	}
}

func (l *Link) cancel(why error, pick func(*request) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, req := range l.pending {
		if pick(req) {
			req.cancel(why)
		}
	}
}

func (l *Link) message(req *request) agent.Message {
	msg := l.from(req.peer)
	msg.Session = "" // a plugin may place it elsewhere
	msg.ID, msg.Text, msg.Spoken, msg.FollowUp = string(req.id), req.text, req.speak || req.listen, req.wait
	if len(req.media) > 0 && !req.sound {
		msg.Images = [][]byte{req.media}
	}
	msg.Watch = func(e agent.Event) {
		l.stream(req.requestKey, e)
		req.recital.follow(e)
	}
	return msg
}

// answer notes that a request has its reply, and reports whether that is to be said in the room too.
func (l *Link) answer(key requestKey) (speak bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	req, ok := l.pending[key]
	if ok {
		req.answered = true
	}
	return ok && req.speak
}

func (l *Link) dismissed(key requestKey) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	req, ok := l.pending[key]
	return ok && req.dismissed
}

func (l *Link) end(req *request) (answered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.pending, req.requestKey)
	return req.answered || req.dismissed
}
