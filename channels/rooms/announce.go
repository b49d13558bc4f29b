package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/channels"
	"example.com/peep/internal/aloud"
	"example.com/peep/internal/intercom"
)

const (
	maxWaiting   = 8 // for the speaker
	tellsAMinute = 20
	maxSeen      = 256
)

// speech is a tell that waits for this board's speaker.
type speech struct {
	tell
	from string
}

// take hears a tell, which may be for others. It needs the lock.
func (p *plugin) take(from string, payload []byte) {
	var m tell
	if json.Unmarshal(payload, &m) != nil || m.ID == "" || !plain(m.ID) || strings.TrimSpace(m.Text) == "" || len(m.Text) > intercom.MaxText {
		return
	}
	id := from + "/" + m.ID
	if m.To != "" && !p.own.goesBy(m.To) || slices.Contains(p.seen, id) {
		return
	}
	o := p.admit(from, m)
	if o == accepted { // so that a flood cannot push the ids out
		p.seen = append(p.seen[max(0, len(p.seen)+1-maxSeen):], id)
	}
	p.publish(toldTopic+from, receipt{m.ID, o})
}

// admit queues a tell for the speaker, or says why not. It needs the lock.
func (p *plugin) admit(from string, m tell) outcome {
	switch {
	case !p.own.Speaks:
		return speechless
	case m.To == "" && p.quiet.Has(p.host.Now()):
		return quiet
	case len(p.speech) == maxWaiting || !p.tells.AllowN(p.now(), 1):
		return busy
	}
	p.speech <- speech{m, from}
	return accepted
}

// announce speaks what has been admitted, until ctx ends.
func (p *plugin) announce(ctx context.Context) {
	voice, _ := agent.Lookup[channels.Voice](p.host) // without it, nothing is admitted
	for {
		select {
		case <-ctx.Done():
			return
		case s := <-p.speech:
			p.conclude(s, voice.Announce(ctx, s.Text))
		}
	}
}

func (p *plugin) conclude(s speech, err error) {
	o := said
	if errors.Is(err, aloud.ErrStopped) {
		o = stopped
	} else if err != nil {
		o = failed
		p.host.Log.Warn("a message was not spoken", "from", s.from, "err", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.from == p.me {
		p.tellings[s.ID].note(p.me, o)
	} else {
		p.publish(toldTopic+s.from, receipt{s.ID, o})
	}
}
