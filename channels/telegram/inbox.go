package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"example.com/peep/agent"
	"example.com/peep/tape"
)

const (
	inboxKey   = "in/" // + a serial number: a post that no turn has yet
	maxWaiting = 64    // posts in one lane
)

// post is a message that peep will answer, and its record in the inbox.
type post struct {
	To      address `json:"to"`
	ID      int64   `json:"id"`
	Label   string  `json:"label,omitempty"` // goes ahead of the text, such as who wrote it
	Text    string  `json:"text,omitempty"`
	Photo   string  `json:"photo,omitempty"` // a file's id
	Voice   string  `json:"voice,omitempty"` // likewise
	Album   bool    `json:"album,omitempty"`
	Command bool    `json:"command,omitempty"`

	key string
}

// resume takes up the posts that the last run left.
func (r *run) resume(ctx context.Context) (err error) {
	var posts []*post
	r.next, err = loadSerial(r.host, inboxKey, func(key string, p *post) {
		p.key, posts = key, append(posts, p)
	})
	return errors.Join(err, r.queue(ctx, posts))
}

// take commits posts together with the offset after them. Updates with none write nothing.
func (r *run) take(ctx context.Context, posts []*post, offset tape.Record) error {
	if len(posts) == 0 {
		return nil
	}
	records := []tape.Record{offset}
	for _, p := range posts {
		value, err := json.Marshal(p)
		if err != nil {
			return err
		}
		p.key, r.next = serialKey(inboxKey, r.next), r.next+1
		records = append(records, tape.Record{Space: name, Key: p.key, Value: value})
	}
	if err := r.host.Tape().Commit(tape.Batch{Records: records}); err != nil {
		return err
	}
	return r.queue(ctx, posts)
}

// queue hands posts to their lanes. It never waits, so that a flood in one chat holds up no other.
func (r *run) queue(ctx context.Context, posts []*post) error {
	var dropped []*post
	for _, p := range posts {
		sponsor, err := r.sponsor(p.To.Chat) // the list may have changed since it came
		if err != nil {
			return err
		} else if sponsor == 0 {
			dropped = append(dropped, p)
			continue
		}
		select {
		case r.lane(ctx, p) <- p:
		default:
			dropped = append(dropped, p)
			if !p.To.group() { // a group would be flooded in turn
				r.outbox.add(letters(p.To, p.ID, fmt.Sprintf("too many messages are waiting (the limit is %d): wait for the replies", maxWaiting)))
			}
		}
	}
	return r.discard(dropped)
}

// discard takes posts out of the inbox that no turn will have.
func (r *run) discard(posts []*post) error {
	if len(posts) == 0 {
		return nil
	}
	var batch tape.Batch
	for _, p := range posts {
		batch.Records = append(batch.Records, tape.Record{Space: name, Key: p.key})
	}
	return r.host.Tape().Commit(batch)
}

// burstKey finds, in a turn's context, the posts that it was made of.
type burstKey struct{}

// LoadState takes a turn's posts out of the inbox in the commit that has its request.
func (p *plugin) LoadState(ctx context.Context, t *agent.Turn) (err error) {
	if t.Message.Channel != name || t.Message.Origin != "" { // a turn that a tool starts has its caller's context
		return nil
	}
	burst, _ := ctx.Value(burstKey{}).([]*post)
	for _, post := range burst {
		err = errors.Join(err, p.host.Stage(t, post.key, nil))
	}
	return err
}
