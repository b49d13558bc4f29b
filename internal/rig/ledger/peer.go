package ledger

import (
	"encoding/json"
	"fmt"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"example.com/peep/internal/rig"
)

const resend = 200 * time.Millisecond

// Peers connects n senders to a broker. Each sends a job until it is accepted, and
// then the next, so that one runs and one waits. Replies must come in order.
func (l *Ledger) Peers(addr string, n int) {
	for i := range n {
		p := &peer{Ledger: l, name: fmt.Sprint("peer", i)}
		client := paho.NewClient(paho.NewClientOptions().AddBroker("tcp://" + addr).SetClientID(p.name).SetCleanSession(false).
			SetMaxReconnectInterval(100 * time.Millisecond).SetStore(paho.NewOrderedMemoryStore()).SetDefaultPublishHandler(p.receive))
		wait := func(token paho.Token) { token.Wait(); rig.Check(l.t, token.Error()) }
		wait(client.Connect())
		wait(client.SubscribeMultiple(map[string]byte{"peep/hall/out/" + p.name: 1, "peep/hall/stream/" + p.name: 0}, nil))
		l.t.Cleanup(func() { client.Disconnect(100) })
		go func() {
			for n := 0; p.begin(n); n++ {
				p.send(client, n)
			}
		}()
	}
}

type peer struct {
	*Ledger
	name     string
	answered int // the number of the job whose reply is next
}

func (p *peer) job(n int) string { return fmt.Sprintf("job/%s/%d", p.name, n) }

func (p *peer) begin(n int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.t.Context().Err() != nil {
		return false
	}
	p.jobs[p.job(n)] = &job{replies: map[string]string{}}
	p.tally.Sent++
	return true
}

func (p *peer) send(client paho.Client, n int) {
	for again := time.After(0); ; {
		p.mu.Lock()
		accepted, changed := p.jobs[p.job(n)].accepted, p.changed
		p.mu.Unlock()
		if accepted {
			return
		}
		select {
		case <-again:
			client.Publish("peep/hall/in/"+p.name, 0, false, fmt.Sprintf(`{"id":%d,"text":%q,"wait":true}`, n, p.job(n)))
			again = time.After(resend)
		case <-changed:
		case <-p.t.Context().Done():
			return
		}
	}
}

func (p *peer) receive(_ paho.Client, m paho.Message) {
	var got struct {
		ID, Text string
		Accepted *int
		ReplyTo  *int `json:"reply_to"`
	}
	switch err := json.Unmarshal(m.Payload(), &got); {
	case err != nil:
		p.t.Errorf("%s got %q: %v", p.name, m.Payload(), err)
	case got.Accepted != nil:
		p.note(p.job(*got.Accepted), p.accept)
	case got.ID != "" && got.ReplyTo != nil:
		p.note(p.job(*got.ReplyTo), func(j *job) {
			if p.accept(j); len(j.replies) == 0 {
				p.count(*got.ReplyTo, got.Text)
			}
			j.replies[got.ID] = got.Text
		})
	}
}

func (p *peer) accept(j *job) {
	if !j.accepted {
		j.accepted = true
		p.tally.Accepted++
	}
}

func (p *peer) count(n int, reply string) {
	if n != p.answered {
		p.t.Errorf("%s was answered before %s: %q", p.job(n), p.job(p.answered), reply)
	}
	p.answered = n + 1
	if p.tally.Answered++; isDone(reply) {
		p.tally.Done++
	}
}
