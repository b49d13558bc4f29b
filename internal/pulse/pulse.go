// Package pulse tells a part that is stuck from one that has nothing to do. A
// part brackets its work with Begin and End; the watchdog asks a [Monitor].
package pulse

import (
	"sync"
	"sync/atomic"
	"time"

	"example.com/peep/agent"
)

// Pulse is one part's sign of life. Its methods neither block nor allocate.
type Pulse struct {
	busy, beats atomic.Int32

	// These belong to the monitor.
	patience time.Duration
	seen     int32
	moved    time.Time
}

// Begin says that work has started, which must end or beat within the part's patience.
func (p *Pulse) Begin() { p.busy.Add(1) }

// Beat says that long work has got further.
func (p *Pulse) Beat() { p.beats.Add(1) }

// End closes a Begin.
func (p *Pulse) End() {
	p.Beat()
	p.busy.Add(-1)
}

// Monitor holds the pulses of one peep.
type Monitor struct {
	mu    sync.Mutex
	parts map[string]*Pulse
}

// Of gives a plugin the pulse of one of its parts.
func Of(host *agent.Host, part string, patience time.Duration) *Pulse {
	if m, ok := agent.Lookup[*Monitor](host); ok {
		return m.Pulse(part, patience)
	}
	return new(Pulse)
}

// Pulse gives the same pulse for the same part, however often that restarts.
func (m *Monitor) Pulse(part string, patience time.Duration) *Pulse {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.parts == nil {
		m.parts = map[string]*Pulse{}
	}
	if m.parts[part] == nil {
		m.parts[part] = &Pulse{patience: patience}
	}
	return m.parts[part]
}

// Stuck names a part that every call has found busy, and no further, for longer than its patience.
func (m *Monitor) Stuck(now time.Time) (part string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, p := range m.parts {
		if beats := p.beats.Load(); p.busy.Load() == 0 || beats != p.seen || p.moved.IsZero() {
			p.seen, p.moved = beats, now
		} else if now.Sub(p.moved) > p.patience {
			part = max(part, name)
		}
	}
	return part
}

// Busy gives the count of beats of each part that is at work and has at most
// that patience. One with the same count in two answers got no further between them.
func (m *Monitor) Busy(patience time.Duration) map[string]int32 {
	m.mu.Lock()
	defer m.mu.Unlock()
	busy := map[string]int32{}
	for name, p := range m.parts {
		if p.patience <= patience && p.busy.Load() > 0 {
			busy[name] = p.beats.Load()
		}
	}
	return busy
}
