package link

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels/internal/packet"
	"example.com/peep/internal/command"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestLimitsOfARequest(t *testing.T) {
	text := func(payload string) error { _, err := parseRequest([]byte(payload)); return err }
	rig.Edge(t, agent.MaxMessage, func(n int) error { return text(strings.Repeat("x", n)) }, "over the limit of 65536 bytes")
	rig.Edge(t, maxID, func(n int) error { return text(`{"text":"a","id":"` + strings.Repeat("x", n) + `"}`) }, "at most 128 bytes")
	rig.Edge(t, maxPeer, func(n int) error { return CheckPeer(strings.Repeat("x", n)) }, "1 to 64 bytes")
	rig.Edge(t, packet.Limit("media"), func(n int) error { _, err := parseMedia([]byte(rig.Padded("GIF89a", n))); return err }, "limit of 5 MiB")
	rig.Edge(t, packet.Limit("call"), func(n int) error { _, err := parseCall([]byte(rig.Padded("history", n))); return err }, "limit of 262144 bytes")
}

// unserved is a link in which all that comes must wait.
func unserved(host *agent.Host) *Link {
	l := new(Link)
	l.Open(host, Options{Plugin: "test", Channel: "test", Level: func(string) agent.Level { return agent.Owner }})
	return l
}

func ada(int) string      { return "ada" }
func anyone(i int) string { return fmt.Sprint("peer", i) }

func TestLimitsOfWhatWaits(t *testing.T) {
	var log strings.Builder
	host := agenttest.Start(t, agent.Options{Store: agenttest.Tape(t), Log: slog.New(slog.NewTextHandler(&log, nil))}).Host("test")
	flood := func(from func(int) string, send func(l *Link, peer string) error) func(int) error {
		return func(n int) (err error) {
			for l, i := unserved(host), 0; i < n && err == nil; i++ {
				err = send(l, from(i))
			}
			return err
		}
	}

	ask := func(l *Link, peer string) error { return l.admit(&request{requestKey: requestKey{peer: peer}}) }
	rig.Edge(t, maxPendingEach, flood(ada, ask), "64 for a peer")
	rig.Edge(t, maxPending, flood(anyone, ask), "512 in all")

	call := func(l *Link, peer string) error {
		l.receive("call/"+peer, []byte("history"))
		var r result
		if m, ok := l.outbox.take(); ok && json.Unmarshal(m.payload, &r) == nil {
			return errors.New(r.Error)
		}
		return nil
	}
	rig.Edge(t, maxCallsEach, flood(ada, call), "16 for a peer")
	rig.Edge(t, maxCalls, flood(anyone, call), "256 in all")

	publish := func(topic string) func(*Link, string) error {
		return func(l *Link, _ string) error {
			log.Reset()
			if l.receive(topic, []byte("on")); log.Len() > 0 {
				return errors.New(strings.TrimSpace(log.String()))
			}
			return nil
		}
	}
	rig.Edge(t, maxSpeech, flood(ada, publish("say")), "not announced", "16 others are waiting")
	rig.Edge(t, maxControls, flood(ada, publish("set/mute")), "not set", "32 others are waiting")

	photo := make([]byte, 1<<20)
	rig.Edge(t, maxPendingSize, func(n int) (err error) {
		for l := unserved(host); n > 0 && err == nil; n -= len(photo) {
			err = l.admit(&request{media: photo[:min(n, len(photo))]})
		}
		return err
	}, "the limit is 16 MiB")
}

func TestLimitsOfRepliesThatWait(t *testing.T) {
	host := agenttest.Host(t)
	for _, c := range []struct {
		to          func(int) string
		count, size int
	}{{ada, maxLettersEach, 1}, {anyone, maxLetters, 1}, {anyone, 2, maxMail / 2}} {
		l := unserved(host)
		letter := func(i, size int) envelope {
			return envelope{reply: reply{Text: strings.Repeat("x", size)}, Peer: c.to(i)}
		}
		for i := range c.count - 1 {
			l.mail.add(fmt.Sprint(i), letter(i, c.size))
		}
		l.mail.post("last", letter(c.count, c.size), false)
		rig.Equal(t, l.mail.letters[0].key, "0")
		l.mail.post("one more", letter(c.count+1, 1), false)
		rig.Equal(t, len(l.mail.letters), c.count)
		rig.Equal(t, l.mail.letters[0].key != "0", true)
		l.mail.sweep()
	}
}

func TestLimitsOfOtherMessagesThatWait(t *testing.T) {
	for _, c := range []struct {
		to          func(int) string
		count, size int
	}{{ada, 256, maxOfferedEach / 256}, {anyone, 32, maxOffered / 32}, {anyone, maxOfferedPeers, 100}} {
		var o outbox
		m, kept := message{payload: make([]byte, c.size-message{}.size())}, 0
		for i := range 10 * c.count {
			o.offer(c.to(i), m)
		}
		for _, ok := o.take(); ok; _, ok = o.take() {
			kept++
		}
		rig.Equal(t, kept, c.count)
	}
}

func TestTheLimitOfACallsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := agenttest.Host(t)
		agent.Provide(host, command.Table{command.New("sleep", agent.Guest, func(ctx context.Context, d time.Duration) (any, error) {
			pause.For(ctx, d)
			return nil, ctx.Err()
		})})
		sleep := func(d time.Duration) error {
			_, err := unserved(host).run(t.Context(), "ada", call{Command: "sleep", Args: encode(d)}, nil)
			return err
		}
		rig.Check(t, sleep(callTimeout-1))
		rig.WantError(t, sleep(callTimeout+1), "limit of a minute")
	})
}
