package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestTheLimitOfRules(t *testing.T) {
	inFlat(t, func(t *testing.T, f *flat) {
		for i := range maxRules {
			f.save(fmt.Sprint("r", i), "{at: 7am}", "{say: hi}")
		}
		_, err := f.host.Ask(t.Context(), agenttest.From("owner", agent.Owner, "/rules save {name: more, when: {at: 7am}, do: {say: hi}}"))
		rig.WantError(t, err, "200 rules, which is the limit")
	})
}

func TestTheLimitOfFirings(t *testing.T) {
	for name, c := range map[string]struct {
		when, device, capability string
		values                   [2]any
		atOnce                   int
		refill                   time.Duration
	}{
		"a sensor": {"{device: Air}", "air", home.Temperature, [2]any{1.0, 2.0}, 20, time.Minute},
		"a button": {"{button: Remote}", "remote", home.Action, [2]any{"single", "double"}, 200, time.Minute / 10},
	} {
		t.Run(name, func(t *testing.T) {
			inFlat(t, func(t *testing.T, f *flat) {
				f.save("Each", c.when, toggleLamp)
				fired := func(times int) int { // an even number, so that the next is a change too
					f.report(c.device, c.capability, slices.Repeat(c.values[:], times/2)...)
					return strings.Count(f.drain(&f.sent), "lamp")
				}
				rig.Equal(t, fired(c.atOnce+2), c.atOnce)
				f.pass(c.refill - time.Millisecond)
				rig.Equal(t, fired(2), 0)
				f.pass(time.Millisecond)
				rig.Equal(t, fired(2), 1)
			})
		})
	}
}

func TestTheLimitOfFiringsThatWait(t *testing.T) {
	inFlat(t, func(t *testing.T, f *flat) {
		slow, free := f.house.Device("lamp"), make(chan struct{})
		slow.Send = func(_ context.Context, want home.State) error {
			<-free
			f.note(&f.sent, "lamp")
			f.house.Report("lamp", want, home.Live)
			return nil
		}
		f.house.Put(*slow)
		f.save("Press", "{button: Remote}", toggleLamp)
		f.report("remote", home.Action, slices.Repeat([]any{"single"}, 1+maxQueued+1)...)
		close(free)
		rig.Equal(t, strings.Count(f.drain(&f.sent), "lamp"), 1+maxQueued)
	})
}

func TestTheLimitOfAChain(t *testing.T) {
	inFlat(t, func(t *testing.T, f *flat) {
		for i := range maxChain + 2 {
			id := fmt.Sprintf("d%02d", i)
			f.put(home.Device{ID: id, Kind: home.Switch, Capabilities: []home.Capability{home.Toggle(home.On)}, State: home.State{home.On: false}})
			if i > 0 {
				f.save(id, fmt.Sprintf("{device: d%02d, is: on}", i-1), "{set: "+id+", to: on}")
			}
		}
		f.report("d00", home.On, true)
		rig.Equal(t, strings.Count(f.drain(&f.sent), " on"), maxChain)
		f.told("kept setting each other off")
	})
}
