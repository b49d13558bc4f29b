package trust

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/phrase"
	"example.com/peep/internal/tool"
)

var (
	refused  = phrase.Phrase{EN: "All right, I won't.", ZH: "好的，不做了。"}
	tooLate  = phrase.Phrase{EN: "That question has run out, so I did nothing. Ask again if you still want it.", ZH: "确认已超时，我什么也没做。如果还需要，请再说一次。"}
	madeOnly = phrase.Phrase{EN: "I did it, but could not go on from there. It gave: %s", ZH: "已经做了，但无法继续。结果：%s"}

	callsOff = lazy.Regexp(`(?i)^\s*/(stop|new)\s*$`)
)

// LoadState drops the question when anything else is said, whoever then answers that.
func (p *plugin) LoadState(_ context.Context, t *agent.Turn) error {
	msg := t.Message
	_, answers := phrase.Verdict(msg.Text)
	unasked := msg.Background || msg.Origin != ""
	if answers || unasked || msg.Aside && !callsOff().MatchString(msg.Text) {
		return nil
	}
	var q question
	if err := p.host.Load(keyOf(msg.Session), &q); err != nil || q.Tool == "" {
		return err
	}
	return p.host.Stage(t, keyOf(msg.Session), nil)
}

// RunModel takes a plain yes or no, if it is the next thing said after the question.
func (p *plugin) RunModel(ctx context.Context, t *agent.Turn) error {
	if o, ok := ctx.Value(outcomeKey{}).(outcome); ok && t.Message.Origin == outcomeOrigin {
		o.tell(t, p.host.Device.Language)
		return nil
	}
	var q question
	msg := t.Message
	if err := p.host.Load(keyOf(msg.Session), &q); err != nil {
		return err
	}
	yes, answers := phrase.Verdict(msg.Text)
	code, pressed := ctx.Value(codeKey{}).(string)
	switch {
	case pressed && msg.Origin == "" && code != q.Code && !strings.HasPrefix(msg.Text, "/"):
		t.Say(tooLate.In(p.host.Device.Language))
		return nil
	case q.Tool == "" || msg.Background || msg.Origin != "" || !answers:
		return agent.ErrPass
	case msg.Unconfirmed, yes && msg.Level < q.needs() && q.open(p.host.Now()):
		q.Direct = false
		t.Say(q.text(p.host.Device.Language))
		return nil
	}
	o, err := p.answer(ctx, t, q, yes)
	if o.ran() && err == nil && !q.ByName && !msg.Aside && q.Done == "" {
		p.made.Set(t, &o.result)
		return agent.ErrPass // the model goes on from the result
	}
	return errors.Join(err, o.say(t, p.host.Device.Language))
}

// command answers this session's question, or with a code any other's.
func (p *plugin) command(yes bool) func(context.Context, *agent.Turn, string) (string, error) {
	return func(ctx context.Context, t *agent.Turn, code string) (string, error) {
		all, err := p.questions()
		if err != nil {
			return "", err
		}
		var others []string
		for _, q := range all {
			if q.Code == code || code == "" && q.From.Session == t.Message.Session {
				o, err := p.answer(ctx, t, q, yes)
				return "", errors.Join(err, p.report(ctx, t, q, o), o.say(t, p.host.Device.Language))
			}
			q.Direct = false
			if q.open(p.host.Now()) {
				others = append(others, fmt.Sprintf("%s asks: %s", q.From.Session, q.text(p.host.Device.Language)))
			}
		}
		if len(others) == 0 {
			return "", errors.New("nothing waits for a yes: ask for it again")
		}
		return strings.Join(others, "\n"), nil
	}
}

// answer closes the question, and after a yes in time makes its call.
func (p *plugin) answer(ctx context.Context, t *agent.Turn, q question, yes bool) (outcome, error) {
	language := p.host.Device.Language
	if yes && p.arrived.Get(t).Before(q.Asked) && q.open(p.host.Now()) {
		return outcome{result: agent.Result{Text: q.text(language)}}, nil
	}
	switch taken, err := p.take(q); {
	case err != nil:
		return outcome{}, err
	case !yes:
		return outcome{result: agent.Result{Text: refused.In(language)}, refused: taken}, nil
	case !taken || !q.open(p.host.Now()):
		return outcome{result: agent.Result{Text: tooLate.In(language)}}, nil
	}
	call := agent.Call{ID: tool.NewID(), Name: q.Tool, Args: q.Args}
	p.approved.Set(t, call)
	results, err := tool.Run(tool.Approved(ctx, q.From), t, call)
	return outcome{call: call, result: results[0], done: q.Done}, err
}

// take removes the question from the tape, unless it has gone or been replaced.
func (p *plugin) take(q question) (bool, error) {
	p.taking.Lock()
	defer p.taking.Unlock()
	var now question
	if err := p.host.Load(keyOf(q.From.Session), &now); err != nil || now.Code != q.Code || now.Args != q.Args {
		return false, err
	}
	return true, p.host.Save(keyOf(q.From.Session), nil)
}
