package mqtt

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"example.com/peep/agent"
)

const (
	recentIDs = "ids/" // + peer: the record of its latest requests on the tape
	maxRecent = 100
)

// work submits requests in their order until ctx ends, then waits for their turns.
func (p *plugin) work(ctx context.Context) {
	var turns sync.WaitGroup
	defer turns.Wait()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case req := <-p.inbox:
			req.id = cmp.Or(req.id, stringID(randomText()))
			if err := p.submit(ctx, req, &turns); err != nil {
				p.refuse(req, err)
			}
		}
	}
}

func (p *plugin) submit(ctx context.Context, req request, turns *sync.WaitGroup) error {
	if repeat, err := p.repeated(req); repeat || err != nil {
		return err
	}
	msg := agent.Message{
		ID: string(req.id), Channel: name, Peer: req.peer, Level: agent.Household, Text: req.text,
		Spoken: req.speak, FollowUp: req.wait,
		Watch: func(e agent.Event) { p.stream(req.requestKey, e) },
	}
	if slices.Contains(p.config.Owners, req.peer) {
		msg.Level = agent.Owner
	}
	p.begin(req)
	ticket, err := p.host.Submit(ctx, msg)
	if err != nil {
		p.end(req.requestKey)
		return err
	}
	turns.Go(func() {
		_, err := ticket.Wait()
		if answered := p.end(req.requestKey); !answered && err != nil {
			p.refuse(req, err) // cancelled in the queue, where no hook sees it
		}
	})
	return nil
}

// repeated reports whether req has come before, and accepts it again if it is
// on the tape. A request reaches the tape before it stops being pending, so
// looking in this order cannot miss it.
func (p *plugin) repeated(req request) (bool, error) {
	p.mu.Lock()
	_, pending := p.pending[req.requestKey]
	p.mu.Unlock()
	var recent []string
	if err := p.host.Load(recentIDs+req.peer, &recent); err != nil {
		return false, err
	}
	if !slices.Contains(recent, string(req.id)) {
		return pending, nil
	}
	p.stream(req.requestKey, agent.Accepted{})
	return true, nil
}

func (p *plugin) begin(req request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending[req.requestKey] = &req
}

func (p *plugin) answer(key requestKey) (speak bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	req, ok := p.pending[key]
	if ok {
		req.answered = true
	}
	return ok && req.speak
}

func (p *plugin) end(key requestKey) (answered bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer delete(p.pending, key)
	return p.pending[key].answered
}

// LoadState puts a request's id on the tape in the same commit as the request.
func (p *plugin) LoadState(_ context.Context, t *agent.Turn) error {
	if t.Message.Channel != name || t.Message.ID == "" || t.Message.Origin != "" {
		return nil
	}
	var recent []string
	if err := p.host.Load(recentIDs+t.Message.Peer, &recent); err != nil {
		return err
	}
	recent = append(recent, t.Message.ID)
	return p.host.Stage(t, recentIDs+t.Message.Peer, recent[max(0, len(recent)-maxRecent):])
}

func (p *plugin) Dispatch(_ context.Context, t *agent.Turn) error {
	if t.Message.Channel != name || p.link == nil || t.Message.Background && t.Reply == "" && t.Err == nil {
		return nil
	}
	key := requestKey{t.Message.Peer, id(t.Message.ID)}
	if err := checkPeer(key.peer); err != nil {
		return err
	}
	out := reply{ID: t.ID, ReplyTo: key.id, Text: t.Reply}
	if t.Err != nil {
		out.fail(t.Err)
	}
	if p.answer(key) && t.Reply != "" {
		p.announce(t.Reply)
	}
	if !p.link.outbox.keep(out.to(key.peer)) {
		p.host.Log.Warn("the outbox is full, so its oldest messages are dropped: `peep tape log` still has the replies")
	}
	return nil
}

// refuse tells a sender why its request did not run.
func (p *plugin) refuse(req request, why error) {
	out := reply{ID: randomText(), ReplyTo: req.id}
	out.fail(why)
	p.link.outbox.offer(out.to(req.peer))
}

func (p *plugin) stream(key requestKey, e agent.Event) {
	var note progress
	switch e := e.(type) {
	case agent.Accepted:
		note = progress{Accepted: key.id}
	case agent.Text:
		note = progress{ReplyTo: key.id, Delta: e.Delta}
	case agent.ToolUse:
		note = progress{ReplyTo: key.id, Tool: e.Name, Done: e.Done, Error: e.Failed}
	default:
		return
	}
	p.link.outbox.offer(note.to(key.peer))
}
