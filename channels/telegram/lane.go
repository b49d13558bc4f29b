package telegram

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/pause"
)

const (
	maxBurst     = 10       // posts in one turn
	maxBurstText = 32 << 10 // bytes

	typingAfter = 300 * time.Millisecond // an instant reply needs no sign, and might overtake it
	typingEvery = 4 * time.Second        // the sign lasts 5 s
)

// laneKey gives a group's /stop a lane of its own: any other message waits for what it is to stop.
type laneKey struct {
	address
	stops bool
}

// lane is the queue for a post. Its worker starts with the first.
func (r *run) lane(ctx context.Context, p *post) chan<- *post {
	key := laneKey{p.To, p.Command && p.To.group() && strings.EqualFold(p.Text, "/stop")}
	if r.lanes[key] == nil {
		posts := make(chan *post, maxWaiting)
		r.lanes[key] = posts
		r.start(func() error { return r.work(ctx, posts) })
	}
	return r.lanes[key]
}

func (r *run) work(ctx context.Context, posts <-chan *post) error {
	var first *post
	for {
		if first == nil {
			select {
			case <-ctx.Done():
				return nil
			case first = <-posts:
			}
		}
		burst, next := r.gather(ctx, first, posts)
		if ctx.Err() != nil {
			return nil
		}
		if err := r.submit(ctx, burst); err != nil {
			return err
		}
		first = next
	}
}

// gather waits for the rest of a group's burst or of an album. The post that did not fit, if any, is next.
func (r *run) gather(ctx context.Context, first *post, posts <-chan *post) (burst []*post, next *post) {
	joins := func(p *post) bool { return !p.Command && (p.To.group() || p.Album) }
	for burst = []*post{first}; joins(first) && len(burst) < maxBurst; burst = append(burst, next) {
		select {
		case <-ctx.Done():
			return nil, nil
		case <-r.after(burstGap):
			return burst, nil
		case next = <-posts:
		}
		if !joins(next) || !fits(append(burst, next)) {
			return burst, next
		}
	}
	return burst, nil
}

func fits(burst []*post) bool {
	var text, photos int
	for _, p := range burst {
		text += len(p.Label) + len(p.Text)
		if p.Photo != "" {
			photos++
		}
	}
	return text <= maxBurstText && photos <= maxPhotos
}

// submit starts a burst's turn. In a group it also waits for it: that way
// nobody steers another's turn, and what comes meanwhile makes one more.
func (r *run) submit(ctx context.Context, burst []*post) error {
	last := burst[len(burst)-1]
	msg := agent.Message{ID: fmt.Sprint(last.ID), Channel: name, Peer: last.To.String(), Level: agent.Owner}
	if last.To.group() {
		// Owners too: all there read the reply, and anyone may have written the history that it follows from.
		msg.Level, msg.FollowUp = agent.Guest, true
	}
	if err := r.compose(ctx, burst, &msg); err != nil {
		return r.drop(ctx, burst, err)
	}

	typing, stopTyping := context.WithCancel(ctx)
	var accepted atomic.Bool
	msg.Watch = func(e agent.Event) {
		if _, ok := e.(agent.Accepted); ok && !accepted.Swap(true) {
			r.showTyping(typing, last.To)
		}
	}
	ticket, err := r.host.Submit(context.WithValue(ctx, burstKey{}, burst), msg)
	if err != nil {
		stopTyping()
		return r.drop(ctx, burst, err)
	}
	finish := func() error {
		_, _ = ticket.Wait() // Dispatch tells of a failure
		stopTyping()
		if accepted.Load() {
			return nil
		}
		return r.drop(ctx, burst, nil) // stopped while it waited
	}
	if last.To.group() {
		return finish()
	}
	r.start(finish)
	return nil
}

// drop gives a burst up, and tells its chat why. If peep is stopping it is kept for the next start instead.
func (r *run) drop(ctx context.Context, burst []*post, why error) error {
	if ctx.Err() != nil {
		return nil
	}
	if last := burst[len(burst)-1]; why != nil {
		r.outbox.add(letters(last.To, last.ID, r.excuse(last.To, why)))
	}
	return r.discard(burst)
}

// showTyping keeps the sign up until ctx ends, or Telegram will not have it.
func (r *run) showTyping(ctx context.Context, to address) {
	args := to.args()
	args["action"] = "typing"
	r.start(func() error {
		for wait := typingAfter; pause.For(ctx, wait); wait = typingEvery {
			if r.api.call(ctx, "sendChatAction", args, nil) != nil {
				break
			}
		}
		return nil
	})
}
