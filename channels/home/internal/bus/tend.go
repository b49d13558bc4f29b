package bus

import (
	"context"
	"os"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"golang.org/x/time/rate"

	"example.com/peep/internal/home"
)

// tend does all the writing that callbacks have asked for.
func (s *session) tend(ctx context.Context, stages Stages) error {
	pace := rate.NewLimiter(asksASec, asksAtOnce)
	if err := s.subscribe(ctx); err != nil {
		return err
	}
	s.calls.Lock()
	for _, hook := range s.hooks {
		s.deliver(&handler{run: func(Message) { hook() }}, Message{})
	}
	s.calls.Unlock()
	stages.Settled()
	for wait := time.Duration(0); ; {
		if err := s.subscribe(ctx); err != nil {
			return err
		}
		if topic, payload := s.nextAsk(); topic != "" {
			wait = lull
			if pace.Wait(ctx) != nil || s.publish(ctx, topic, payload) != nil {
				return ErrDown
			}
			continue
		}
		if stages.Answered != nil {
			time.AfterFunc(wait, stages.Answered)
			stages.Answered = nil
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *session) nextAsk() (topic, payload string) {
	s.calls.Lock()
	defer s.calls.Unlock()
	for len(s.asks) > 0 {
		topic, payload = s.asks[0]()
		s.asks = s.asks[1:]
		if CheckTopic(topic) == nil {
			return topic, payload
		}
	}
	s.asks = nil
	return "", ""
}

// subscribe goes on until the retained messages that it brings lead to no more subscriptions.
func (s *session) subscribe(ctx context.Context) error {
	for {
		join, leave := s.nextFilters()
		if join == nil && leave == nil {
			return nil
		}
		if err := s.join(ctx, join); err != nil {
			return err
		}
		// Its answer comes after the retained messages, so it is sent even if there is nothing to leave.
		leave = append(leave, "peep/none")
		request := packets.NewControlPacket(packets.Unsubscribe).(*packets.UnsubscribePacket)
		request.MessageID, request.Topics = 2, leave
		if _, err := s.exchange(ctx, request); err != nil {
			return err
		}
	}
}

// join notes a filter that the broker refuses as a problem of the house, and clears that once it is granted.
func (s *session) join(ctx context.Context, filters []string) error {
	if filters == nil {
		return nil
	}
	request := packets.NewControlPacket(packets.Subscribe).(*packets.SubscribePacket)
	request.MessageID, request.Topics, request.Qoss = 1, filters, make([]byte, len(filters))
	codes, err := s.exchange(ctx, request)
	for i, code := range codes[:min(len(codes), len(filters))] {
		problem := home.Problem{Source: "mqtt", What: filters[i]}
		if code == refused {
			problem.Why = "the broker refused the subscription: allow it in the broker's access list"
		}
		s.House.Complain("refused "+problem.What, problem)
	}
	return err
}

func (s *session) nextFilters() (join, leave []string) {
	s.calls.Lock()
	defer s.calls.Unlock()
	for filter, wanted := range s.fresh {
		if len(join)+len(leave) == batch {
			return join, leave
		}
		delete(s.fresh, filter)
		if wanted {
			join = append(join, filter)
		} else {
			leave = append(leave, filter)
		}
	}
	s.fresh = map[string]bool{} // an empty map keeps its size
	return join, leave
}

func (s *session) exchange(ctx context.Context, packet packets.ControlPacket) (codes []byte, _ error) {
	if err := s.write(ctx, packet); err != nil {
		return nil, err
	}
	select {
	case codes = <-s.acks:
		return codes, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(10 * time.Minute): // for 32 MiB on bad Wi-Fi; silence is noticed sooner
		return nil, os.ErrDeadlineExceeded
	}
}
