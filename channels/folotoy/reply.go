package folotoy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/audio/speech"
)

const maxQuestion = 8 << 10 // bytes, or some ten minutes of talk

var errInterrupted = errors.New("the toy was asked something else")

// reply numbers the chunks of one answer.
type reply struct {
	to    *question
	order int
}

type chunk struct {
	Content   string          `json:"content"`
	Recording json.RawMessage `json:"recording_id,omitempty"`
	Order     int             `json:"order"`
	Finished  bool            `json:"is_finished"`
}

// send sends a sentence, or for "" the closing chunk.
func (r *reply) send(l *link, sentence string) bool {
	sent := l.send(outputTopic, r.to.ID, "chat_output", chunk{sentence, r.to.Params.Recording, r.order + 1, sentence == ""})
	if sent {
		r.order++
	}
	return sent
}

// finish sends the closing chunk, or leaves it to the next link: the toy waits for it.
func (t *toy) finish(l *link, r *reply) {
	if t.unclosed = nil; !r.send(l, "") {
		t.unclosed = r
	}
}

// answer replies to q and closes the reply, come what may. It returns the question that broke in, if one did.
func (t *toy) answer(l *link, q *question) (next *question) {
	r := &reply{to: q}
	defer t.finish(l, r)
	if strings.TrimSpace(q.Params.Text) == "" {
		return nil
	}
	next, err := t.stream(l, r)
	if err != nil && l.ctx.Err() == nil {
		t.host.Log.Warn("a toy got no answer", "toy", t.Name, "err", err)
		r.send(l, sorry(t.host.Device.Language))
	}
	return next
}

// stream runs a turn, and sends each sentence as soon as it is whole.
func (t *toy) stream(l *link, r *reply) (next *question, _ error) {
	text := r.to.Params.Text
	if len(text) > maxQuestion {
		return nil, fmt.Errorf("the question has %d bytes and the limit is %d", len(text), maxQuestion)
	}
	ctx, cancel := context.WithCancelCause(l.ctx)
	defer cancel(errInterrupted)
	events := make(chan agent.Event)
	ticket, err := t.host.Submit(ctx, agent.Message{
		Channel: name, Peer: t.Name, Level: t.level(), Text: text, Spoken: true,
		Paced: true, // the toy's moods are not for peep's own face
		Watch: func(e agent.Event) {
			select {
			case events <- e:
			case <-ctx.Done():
			}
		},
	})
	if err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { _, err := ticket.Wait(); ended <- err }()

	var splitter speech.Splitter
	say := func(sentences []string) {
		for _, sentence := range sentences {
			r.send(l, sentence)
		}
	}
	for next == nil {
		select {
		case e := <-events:
			switch e := e.(type) {
			case agent.Text:
				say(splitter.Write(e.Delta))
			case agent.ToolUse: // "Let me look." is for now
				say(splitter.Flush())
			}
		case err := <-ended:
			if err == nil {
				say(splitter.Flush())
			}
			return nil, err
		case payload := <-l.inputs:
			next = t.admit(l, payload)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return next, nil
}

// level is a guest's for a child even before child mode has its say.
func (t *toy) level() agent.Level {
	if t.isChilds() {
		return agent.Guest
	}
	return agent.Household
}

// sorry stands for any fault, whose details are neither for a child nor for FoloToy.
func sorry(language string) string {
	if strings.HasPrefix(language, "zh") {
		return "抱歉，我现在回答不了，等会儿再问我吧。"
	}
	return "Sorry, I can't answer that just now."
}
