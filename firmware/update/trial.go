package update

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/control"
	"example.com/peep/internal/pause"
	"example.com/peep/internal/pulse"
	"example.com/peep/internal/slot"
)

// ownParts need nothing but the board, so when one of them stops working the
// new binary is to blame. Any other may only be missing its server.
var ownParts = []string{
	"config", "tape", "board", "mic", "speaker", "mixer", "wake", "eyes", "face", "input", "light", "output", "web", "broker", "tls", "schedule",
}

// prove confirms this binary if it is well at the end of its trial. It has as
// long again to get over a fault, as when a USB microphone comes late.
func (p *plugin) prove(ctx context.Context) error {
	now, err := p.slots.State()
	if err != nil || now.Stage != slot.OnTrial {
		return err
	}
	var before note
	if err := p.host.Load(noteKey, &before); err != nil {
		return fmt.Errorf("it cannot read the tape: %w", err)
	} else if before.For != now.Other.SHA256 {
		before = note{}
	}
	p.host.Report(name, agent.OK, status{State: now}.summary())

	const looks = 4 // in each trial's length
	var busy map[string]int32
	for look := 1; pause.For(ctx, p.config.Trial/looks); look++ {
		var stuck error
		busy, stuck = p.progress(busy)
		if look < looks {
			continue
		}
		if err := cmp.Or(stuck, regression(p.host.Status(), before.Well), p.serves(ctx, before)); err == nil {
			return p.slots.Confirm()
		} else if look == 2*looks {
			return err
		}
	}
	return ctx.Err()
}

// progress finds a part that hangs, sooner than the watchdog would.
func (p *plugin) progress(before map[string]int32) (busy map[string]int32, err error) {
	if monitor, ok := agent.Lookup[*pulse.Monitor](p.host); ok {
		busy = monitor.Busy(time.Minute) // those with more patience wait for servers
	}
	for part, beats := range busy {
		if was, ok := before[part]; ok && was == beats {
			err = fmt.Errorf("its part %q hung", part)
		}
	}
	return busy, err
}

// regression finds a part that has panicked, or one of the board's own that no longer works.
func regression(now agent.Status, well []string) error {
	for _, h := range now.Health {
		kind, _, _ := strings.Cut(h.Part, " ")
		// A sound card that cannot be opened is listed as absent.
		lost := h.Condition == agent.Off && (kind == "mic" || kind == "speaker") && h.Detail != "muted" && h.Detail != "turned off"
		own := slices.Contains(ownParts, kind) && slices.Contains(well, h.Part)
		if own && (lost || h.Condition == agent.Failed) || strings.HasPrefix(h.Detail, h.Part+" panicked at ") {
			return fmt.Errorf("its part %q failed: %s", h.Part, h.Detail)
		}
	}
	return nil
}

// serves tries the two things without which there could be no further update, nor any turn.
func (p *plugin) serves(ctx context.Context, n note) error {
	if err := p.host.Save(noteKey, n); err != nil {
		return fmt.Errorf("it cannot write the tape: %w", err)
	}
	client, err := control.Dial(ctx, p.host.Device.Home)
	if err == nil {
		defer client.Close()
		_, err = client.Status()
	}
	if err != nil {
		return fmt.Errorf("it does not answer on its socket: %w", err)
	}
	return nil
}
