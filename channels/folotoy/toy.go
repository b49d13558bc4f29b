package folotoy

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"example.com/peep/agent"
	"example.com/peep/audio/speech"
)

const (
	burst  = 10 // questions at once
	refill = 2 * time.Second

	echoTime = 30 * time.Second // for which the same message is a duplicate; ids start again with the toy

	maxNotices = 16
	shelfLife  = 10 * time.Minute // of a notice, so that the afternoon's timer wakes nobody at night
)

// toy outlasts its links. Apart from notices, its state belongs to run.
type toy struct {
	settings
	host    *agent.Host
	service service
	now     func() time.Time
	notices chan notice

	allowance  *rate.Limiter
	complaints rate.Sometimes
	recent     []question
	unclosed   *reply  // its link broke first
	unsent     *notice // likewise
	noticeID   int
}

type notice struct {
	text string
	made time.Time
}

// question is a chat_input. Its ids go back as they came.
type question struct {
	ID         json.RawMessage `json:"msgId"`
	Identifier string          `json:"identifier"`
	Params     struct {
		Text      string          `json:"text"`
		Recording json.RawMessage `json:"recording_id"`
	} `json:"inputParams"`

	payload string
	came    time.Time
}

func (p *plugin) newToy(s settings) *toy {
	return &toy{
		settings: s, host: p.host, service: p.service, now: p.now, notices: make(chan notice, maxNotices),
		allowance: rate.NewLimiter(rate.Every(refill), burst), complaints: rate.Sometimes{Interval: time.Minute},
	}
}

func (t *toy) part() string { return name + ":" + t.Name }

// run serves one link. peep's supervisor reports its end, and backs off.
func (t *toy) run(ctx context.Context) error {
	l, err := t.service.connect(ctx, t.settings, t.host.Log)
	if err != nil {
		return err
	}
	defer l.close()
	t.host.Report(t.part(), agent.OK, "connected to "+t.service.broker.Host)
	if t.unclosed != nil {
		t.finish(l, t.unclosed)
	}
	if t.unsent != nil {
		t.announce(l, *t.unsent)
	}
	for l.ctx.Err() == nil {
		select {
		case <-l.ctx.Done():
		case n := <-t.notices:
			t.announce(l, n)
		case payload := <-l.inputs:
			for q := t.admit(l, payload); q != nil; {
				q = t.answer(l, q)
			}
		}
	}
	return context.Cause(l.ctx)
}

// admit gives the question in a message, or nil if there is none to answer.
func (t *toy) admit(l *link, payload []byte) *question {
	q := question{payload: string(payload), came: t.now()}
	if json.Unmarshal(payload, &q) != nil {
		t.complain("a message is not FoloToy's JSON, and is passed over")
		return nil
	}
	t.recent = slices.DeleteFunc(t.recent, func(old question) bool { return q.came.Sub(old.came) > echoTime })
	if q.Identifier != "chat_input" || slices.ContainsFunc(t.recent, func(old question) bool { return old.payload == q.payload }) {
		return nil
	}
	if !t.allowance.AllowN(q.came, 1) {
		t.complain(fmt.Sprintf("questions come too fast: past %d at once, one is answered every %s", burst, refill))
		(&reply{to: &q}).send(l, "")
		return nil
	}
	t.recent = append(t.recent, q)
	return &q
}

func (t *toy) complain(what string) {
	t.complaints.Do(func() { t.host.Log.Warn(what, "toy", t.Name) })
}

func (t *toy) queue(text string) {
	var splitter speech.Splitter
	text = strings.Join(append(splitter.Write(text), splitter.Flush()...), " ")
	if text == "" {
		return
	}
	for n := (notice{text, t.now()}); ; {
		select {
		case t.notices <- n:
			return
		default:
		}
		select {
		case <-t.notices:
			t.host.Log.Warn("too many notices wait, so the oldest is dropped", "toy", t.Name, "limit", maxNotices)
		default:
		}
	}
}

func (t *toy) announce(l *link, n notice) {
	if t.unsent = nil; t.now().Sub(n.made) > shelfLife {
		t.host.Log.Warn("a notice has waited too long for the broker, and is dropped", "toy", t.Name, "limit", shelfLife)
		return
	}
	t.noticeID++
	if !l.send(noticeTopic, t.noticeID, "send_notification", map[string]string{"text": n.text}) {
		t.unsent = &n
	}
}
