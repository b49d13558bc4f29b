package xiaoai

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/peep/agent"
)

const (
	maxQuestion = 8 << 10 // bytes, or some ten minutes of talk

	// After its estimated end, speech is waited for in these steps. More is music.
	overtimeStep = 500 * time.Millisecond
	maxOvertime  = 20
)

var errInterrupted = errors.New("the speaker was asked something else")

// talk is a reply or a notice under way, while the polls go on.
type talk struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
}

func (t *talk) isOver() bool {
	if t == nil {
		return true
	}
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

func (s *speaker) begin(ctx context.Context, speak func(context.Context) error) {
	ctx, cancel := context.WithCancelCause(ctx)
	t := &talk{cancel, make(chan struct{})}
	s.talk = t
	go func() {
		defer close(t.done)
		defer cancel(nil)
		defer func() { // peep catches only the panics of the goroutines that it started
			if cause := recover(); cause != nil {
				s.report(speaking, fmt.Errorf("a talk panicked: %v", cause))
			}
		}()
		if err := speak(ctx); ctx.Err() == nil {
			s.report(speaking, err)
		}
	}()
}

func (s *speaker) interrupt() {
	if s.talk != nil {
		s.talk.cancel(errInterrupted)
		<-s.talk.done
	}
}

// answer stops the stock answer while the model thinks, speaks, and listens again.
func (s *speaker) answer(ctx context.Context, question string) error {
	reply := s.ask(ctx, question)
	s.hush(ctx)
	if reply.await(ctx) {
		s.hush(ctx) // the stock answer may have begun since
	}
	if err := s.recite(ctx, reply); err != nil || reply.failed || !s.config.FollowUp || s.model.execute == (action{}) || s.followUps >= maxFollowUps {
		return err
	}
	if err := s.act(ctx, s.model.execute, wakeWord, 0); err != nil { // 0 asks for no answer
		return fmt.Errorf("it speaks but cannot listen again, as %w", err)
	}
	s.listening = s.now()
	return nil
}

// ask starts a turn, whose reply fills the script.
func (s *speaker) ask(ctx context.Context, question string) *script {
	reply, language := newScript(), s.host.Device.Language
	end := func(err error) {
		if err != nil && ctx.Err() == nil { // its details are not for the room, nor for Xiaomi
			s.host.Log.Warn("a speaker got no answer", "speaker", s.peer, "err", err)
			reply.fail(sorry.in(language))
		}
		reply.end()
	}
	switch {
	case question == "":
		return scriptOf(goAhead.in(language))
	case len(question) > maxQuestion:
		end(fmt.Errorf("the question has %d bytes and the limit is %d", len(question), maxQuestion))
		return reply
	}
	msg := agent.Message{Channel: name, Peer: s.peer, Level: agent.Household, Text: question, Spoken: true, Watch: reply.watch}
	msg.Paced = true // the speaker's moods are not for peep's own face
	if s.settings.Child {
		msg.Level = agent.Guest
	}
	if ticket, err := s.host.Submit(ctx, msg); err != nil {
		end(err)
	} else {
		go func() { _, err := ticket.Wait(); end(err) }()
	}
	return reply
}

// hush has no error, since a reply over the stock answer is better than none.
func (s *speaker) hush(ctx context.Context) {
	if !s.cloud.playing(ctx, s.device) {
		return
	}
	if err := s.cloud.pause(ctx, s.device); err != nil && ctx.Err() == nil {
		s.host.Log.Warn("the stock answer was not stopped", "speaker", s.peer, "err", err)
	}
}

// recite waits out each piece, which the next would cut off.
func (s *speaker) recite(ctx context.Context, text *script) error {
	for text.await(ctx) {
		piece := text.take()
		if err := s.say(ctx, piece); err != nil {
			return fmt.Errorf("it cannot speak, as %w", err)
		}
		s.sleep(ctx, timeToSay(piece))
		for i := 0; i < maxOvertime && s.cloud.playing(ctx, s.device); i++ {
			s.sleep(ctx, overtimeStep)
		}
	}
	return ctx.Err()
}

// say falls back on MIoT only after a refusal: after a timeout, it may have been said.
func (s *speaker) say(ctx context.Context, text string) error {
	if !s.model.mute {
		err := s.cloud.speak(ctx, s.device, text)
		if _, refused := errors.AsType[refusal](err); !refused || s.model.speak == (action{}) {
			return err
		}
	}
	return s.act(ctx, s.model.speak, text)
}

func (s *speaker) act(ctx context.Context, a action, in ...any) error {
	s.mu.Lock()
	now := s.clock
	s.mu.Unlock()
	return s.cloud.act(ctx, s.device, now, a, in...)
}
