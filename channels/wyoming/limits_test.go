package wyoming

import (
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestTheLimitOfATranscriptAndAReply(t *testing.T) {
	most := strings.Repeat("x", maxText)
	for text, want := range map[string]string{most: most, most + "x": most + "…", strings.Repeat(most, 10): most + "…"} {
		s := newStage(t)
		p := s.connect()
		u := s.ask(p)
		p.transcribe(text)
		p.send("synthesize", data{"text": text})
		p.speak("ab")
		s.play()
		u.endsWith(t, nil)
		rig.Equal(t, agenttest.Lines(t, s.host.Tape()), []string{"user: " + want, "assistant: " + want})
	}
}

// The answer to a ping shows that all before it has been read. An info that nobody asked for shows that peep reads no more.
func TestLimitsOfSoundAheadOfTheSpeaker(t *testing.T) {
	full := strings.Repeat("x", maxPieces*pieceSize)
	for _, oneMore := range []func(*peer){func(p *peer) { p.chunk("ab") }, func(p *peer) { p.speak("ab") }} {
		s := newStage(t, func(s *stage) { s.plugin.waits.beat = 20 * time.Millisecond })
		p := s.connect()
		p.speak(full)
		<-s.sounds // and it plays for ever
		for range maxWaiting - 1 {
			p.speak(full)
		}
		p.chunk(full)
		p.send("ping", nil)
		p.expect("pong")
		oneMore(p)
		p.send("ping", nil)
		p.expect("info", "info")
	}
}
