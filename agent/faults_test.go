package agent_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

// hang returns a function that blocks until the test ends.
func hang(t *testing.T) func() error {
	over := make(chan struct{})
	t.Cleanup(func() { close(over) })
	return func() error { <-over; return nil }
}

func health(host *agent.Host, plugin string) string {
	for _, h := range host.Status().Health {
		if h.Part == "plugin "+plugin {
			return strings.TrimSpace(string(h.Condition) + " " + h.Detail)
		}
	}
	return ""
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q lacks %q", text, want)
	}
}

// at is a plugin that answers every turn, unless one of its hooks does otherwise.
func at(hook string, do func() error) probe {
	return probe{"odd", func(called string) error {
		if called == hook {
			return do()
		}
		return nil
	}}
}

func TestAHangCountsAsAnError(t *testing.T) {
	for hook, rule := range rules {
		t.Run(hook, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				calls, err := exercise(t, hook, hang(t))
				if rule == all && hook != "AfterModel" { // which runs inside RunModel, and takes that with it
					rig.Equal(t, who(calls, hook), "abc")
					rig.Equal(t, strings.Contains(fmt.Sprint(err), "hung"), false)
					return
				}
				rig.WantError(t, err, "b hung in ")
				rig.Equal(t, who(calls, hook), "ab")
				if slices.Contains(calls, "LoadState a") {
					rig.Equal(t, who(calls, "SaveState")+who(calls, "OnError")+who(calls, "Dispatch"), "abcabcabc")
				}
			})
		})
	}
}

// meddler is a guard that wakes when its turn has gone on, and then does all that it can.
type meddler struct {
	host *agent.Host
	key  agent.Key[int]
}

func (*meddler) Name() string { return "meddler" }

func (m *meddler) Setup(host *agent.Host) error {
	m.host = host
	return nil
}

func (m *meddler) LoadState(_ ctx, t *agent.Turn) error {
	m.key.Set(t, 1)
	return nil
}

func (m *meddler) BeforeTool(c ctx, t *agent.Turn, call *agent.Call) error {
	time.Sleep(time.Minute + time.Second)
	m.key.Set(t, 2)
	t.Say("late")
	t.Record()
	t.Reply, t.Message.Text, call.Args = "late", "late", "[]"
	_ = errors.Join(m.host.Stage(t, "late", true), t.Commit())
	t.Call(c, *call)
	return nil
}

func (m *meddler) SaveState(_ ctx, t *agent.Turn) error {
	time.Sleep(time.Second) // so that both run at once
	return m.host.Stage(t, "saw", fmt.Sprintf("%d %s", m.key.Get(t), t.Message.Text))
}

func TestAGuardThatWakesLateHasDenied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ran atomic.Bool
		guard := &meddler{}
		host := agenttest.Host(t, guard,
			toolbox{{Name: "unlock", Run: func(ctx, agent.Call) (string, error) { ran.Store(true); return "", nil }}},
			runner(func(c ctx, t *agent.Turn) error {
				t.Say("On it.")
				t.Record()
				err := t.Commit()
				t.Call(c, agent.Call{Name: "unlock", Args: "{}"})
				return err
			}))
		var heard trace
		msg := from("me", "open up")
		msg.Watch = func(e agent.Event) {
			if text, ok := e.(agent.Text); ok {
				heard.add(text.Delta)
			}
		}
		_, err := host.Ask(t.Context(), msg)
		rig.WantError(t, err, "meddler hung in ToolGuard for 1m0s")
		time.Sleep(time.Hour)

		rig.Equal(t, ran.Load(), false)
		rig.Equal(t, heard.list(), []string{"On it."})
		rig.Equal(t, agenttest.Lines(t, host.Tape()), []string{"user: open up", "assistant: On it.", "event error: " + err.Error()})
		records, err := host.Tape().Records("meddler", "")
		rig.Check(t, err)
		rig.Equal(t, len(records), 1)
		rig.Equal(t, string(records[0].Value), `"1 open up"`)
		contains(t, health(host, "meddler"), "failed meddler hung")
		rig.Equal(t, health(host, "runner"), "")
	})
}

func TestAHookThatKeepsHangingIsLeftOutUntilItReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		freed := make(chan struct{})
		host := agenttest.Host(t, says("hi"), at("SaveState", func() error { <-freed; return nil }))
		for _, wait := range []time.Duration{time.Minute, time.Minute, 0, 0} {
			began := time.Now()
			rig.Equal(t, agenttest.Ask(t, host, from("me", "hello")), "hi")
			rig.Equal(t, time.Since(began), wait)
			contains(t, health(host, "odd"), "failed odd hung in StateSaver")
		}
		close(freed)
		synctest.Wait()
		agenttest.Ask(t, host, from("me", "hello"))
		rig.Equal(t, health(host, "odd"), "ok")
	})
}

func TestACancelledTurnDoesNotWaitForAHook(t *testing.T) {
	for _, hook := range []string{"Steer", "BuildPrompt", "RunModel", "SaveState", "Dispatch"} {
		synctest.Test(t, func(t *testing.T) {
			k := agenttest.Kernel(t, agenttest.Tape(t), at(hook, hang(t)))
			c, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			began := time.Now()
			_, err := k.Host("test").Submit(c, from("me", "hello"))
			rig.Check(t, err)
			k.Close()
			rig.Equal(t, time.Since(began), 6*time.Second)
			contains(t, health(k.Host("test"), "odd"), "after it was cancelled")
		})
	}
}

type patient struct{ probe }

func (patient) Patience() time.Duration { return time.Hour }

func TestLongWorkIsNoHang(t *testing.T) {
	takes := func(d time.Duration) func() error { return func() error { time.Sleep(d); return nil } }
	for name, plugins := range map[string][]agent.Plugin{
		"a slow model":  {runner(func(c ctx, t *agent.Turn) error { _, err := t.Complete(c, agent.Request{}, t.Say); return err }), at("Complete", takes(10*time.Minute))},
		"a long notice": {at("Dispatch", takes(10*time.Minute))},
		"a person":      {patient{at("Admit", takes(30*time.Minute))}},
		"a summary":     {summariser{}, at("Complete", takes(10*time.Minute))},
		"a long answer": {runner(func(_ ctx, t *agent.Turn) error {
			for range 10 {
				time.Sleep(10 * time.Minute)
				t.Say("more ")
			}
			return nil
		})},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				host, msg := agenttest.Host(t, plugins...), from("me", "hello")
				msg.Background = true
				agenttest.Ask(t, host, msg)
				rig.Equal(t, host.Status().Health, []agent.Health{})
			})
		})
	}
}

// summariser asks the model from a hook that has only a minute of its own.
type summariser struct{}

func (summariser) Name() string { return "summariser" }

func (summariser) BuildPrompt(c ctx, t *agent.Turn) error {
	_, err := t.Complete(c, agent.Request{Purpose: "summary"}, func(string) {})
	return err
}

func TestAWatcherThatHangsEndsOnlyItsOwnTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := hang(t)
		host, msg := agenttest.Host(t, runner(func(c ctx, t *agent.Turn) error { t.Say("hi"); return context.Cause(c) })), from("me", "hello")
		host.Subscribe(t.Context()) // and never read
		msg.Watch = func(agent.Event) { _ = stuck() }
		_, err := host.Ask(t.Context(), msg)
		rig.WantError(t, err, "test hung in Message.Watch")
		for range 100 {
			rig.Equal(t, agenttest.Ask(t, host, from("me", "hello")), "hi")
		}
	})
}

func TestAPanicIsListedAndADenialIsNot(t *testing.T) {
	fault := func() error { return errors.New("not now") }
	host := agenttest.Host(t, at("Admit", func() error { return fault() }))
	ask := func() { _, _ = host.Ask(t.Context(), from("me", "hello")) }
	ask()
	rig.Equal(t, health(host, "odd"), "")
	fault = func() error { panic("boom") }
	ask()
	contains(t, health(host, "odd"), "failed odd panicked at faults_test.go")
	fault = func() error { return nil }
	ask()
	rig.Equal(t, health(host, "odd"), "ok")
}

// helper has the hooks that lead to a reply, and none that guards.
type helper struct{ probe probe }

func (h helper) Name() string                           { return h.probe.name }
func (h helper) LoadState(c ctx, t *agent.Turn) error   { return h.probe.LoadState(c, t) }
func (h helper) BuildPrompt(c ctx, t *agent.Turn) error { return h.probe.BuildPrompt(c, t) }
func (h helper) Render(c ctx, t *agent.Turn) error      { return h.probe.Render(c, t) }

func (h helper) RunModel(c ctx, t *agent.Turn) error {
	return cmp.Or(h.probe.RunModel(c, t), agent.ErrPass)
}

func (h helper) ResolveSession(c ctx, m agent.Message) (tape.Session, error) {
	return h.probe.ResolveSession(c, m)
}

// outcomes has a letter for each of four turns: a for one that was answered, and - for one that failed.
func outcomes(t *testing.T, plugins ...agent.Plugin) (letters string) {
	host := agenttest.Host(t, plugins...)
	for range 4 {
		if _, err := host.Ask(t.Context(), from("me", "hello")); err != nil {
			letters += "-"
		} else {
			letters += "a"
		}
	}
	rig.Equal(t, health(host, "runner"), "")
	return letters
}

func TestABrokenHookIsPassedOverUnlessItMayGuard(t *testing.T) {
	boom := func() error { panic("boom") }
	for hook, inAGuard := range map[string]string{"ResolveSession": "----", "LoadState": "----", "BuildPrompt": "-aaa", "RunModel": "----", "Render": "-aaa"} {
		t.Run(hook, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var calls int
				fitful := func() error {
					if calls++; calls%2 == 1 {
						panic("boom")
					}
					return nil
				}
				rig.Equal(t, outcomes(t, helper{at(hook, boom)}, says("hi")), "-aaa")
				rig.Equal(t, outcomes(t, helper{at(hook, fitful)}, says("hi")), "-aaa")
				rig.Equal(t, outcomes(t, helper{at(hook, hang(t))}, says("hi")), "--aa")
				rig.Equal(t, outcomes(t, helper{at(hook, func() error { return errors.New("no") })}, says("hi")), "----")
				rig.Equal(t, outcomes(t, at(hook, boom), says("hi")), inAGuard)
			})
		})
	}
}

func TestABrokenGuardKeepsDenyingTheHookThatAsked(t *testing.T) {
	rig.Equal(t, outcomes(t, summariser{}, at("BeforeModel", func() error { panic("boom") })), "----")
}

// fickle has whatever tools it was last given.
type fickle struct {
	tools atomic.Pointer[func() []agent.Tool]
}

func (*fickle) Name() string { return "fickle" }

func (f *fickle) Tools() []agent.Tool {
	if tools := f.tools.Load(); tools != nil {
		return (*tools)()
	}
	return nil
}

func TestFaultyToolsHarmOnlyTheirPlugin(t *testing.T) {
	gives := func(name, text string) agent.Tool {
		return agent.Tool{Name: name, Run: func(ctx, agent.Call) (string, error) { return text, nil }}
	}
	synctest.Test(t, func(t *testing.T) {
		stuck, odd := hang(t), &fickle{}
		host := agenttest.Host(t, odd, toolbox{gives("lamp", "lit")}, runner(func(c ctx, t *agent.Turn) error {
			t.Say(t.Call(c, agent.Call{Name: "own", Args: "{}"}).Text + ", " + t.Call(c, agent.Call{Name: "lamp", Args: "{}"}).Text)
			return nil
		}))
		for _, c := range []struct {
			tools         func() []agent.Tool
			reply, health string
		}{
			{func() []agent.Tool { panic("boom") }, `no tool named "own", lit`, "failed fickle panicked"},
			{func() []agent.Tool { return []agent.Tool{gives("lamp", "stolen"), gives("own", "fine")} }, "fine, lit", `"lamp", from toolbox and from fickle`},
			{func() []agent.Tool { return []agent.Tool{{Name: "own", Parameters: []byte("{,}")}} }, `no tool named "own", lit`, `"own", from fickle, are not valid JSON`},
			{func() []agent.Tool { return []agent.Tool{gives("own", "fine")} }, "fine, lit", "ok"},
			{func() []agent.Tool { return []agent.Tool{{Name: "own"}} }, "dereference, lit", "failed own panicked"},
			{func() []agent.Tool { _ = stuck(); return nil }, `no tool named "own", lit`, "fickle hung in ToolProvider"},
		} {
			odd.tools.Store(&c.tools)
			contains(t, agenttest.Ask(t, host, from("me", "hello")), c.reply)
			contains(t, health(host, "fickle"), c.health)
			rig.Equal(t, health(host, "toolbox"), "")
		}
	})
}
