package agent_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

type rule int

const (
	first rule = iota
	chain
	all
)

// rules is the contract with every plugin that was ever written.
var rules = map[string]rule{
	"OpenStore": first, "Setup": chain, "Channels": chain,
	"Admit": chain, "ResolveSession": first, "Steer": all, "LoadState": chain, "BuildPrompt": chain, "RunModel": first,
	"SaveState": all, "Render": chain, "OnError": all, "Dispatch": all,
	"BeforeModel": chain, "Complete": first, "AfterModel": all, "BeforeTool": chain, "AfterTool": chain,
}

// exercise takes three probes through start-up and a turn with a model request
// and a tool call. The middle one does what it is told at one hook.
func exercise(t *testing.T, hook string, middle func() error) (calls []string, err error) {
	var log trace
	var plugins []agent.Plugin
	for _, name := range []string{"a", "b", "c"} {
		plugins = append(plugins, probe{name, func(at string) error {
			log.add(at + " " + name)
			switch {
			case at == hook && name == "b":
				return middle()
			case rules[at] == first && (at != "Complete" || name != "c"):
				return agent.ErrPass
			case at == "Render" && hook == "OnError":
				return errors.New("something to observe")
			}
			return nil
		}})
	}
	plugins = append(plugins,
		toolbox{{Name: "tool", Run: func(ctx, agent.Call) (string, error) { log.add("tool"); return "", nil }}},
		runner(func(c ctx, t *agent.Turn) error {
			if _, err := t.Complete(c, agent.Request{}, t.Say); err != nil {
				return err
			}
			if result := t.Call(c, agent.Call{Name: "tool", Args: "{}"}); result.Failed {
				return errors.New(result.Text)
			}
			return nil
		}))

	err = func() error {
		if _, err := agent.OpenStore(plugins, ""); err != nil && !errors.Is(err, agent.ErrPass) {
			return err
		}
		k, err := agent.New(agent.Options{Plugins: plugins, Store: agenttest.Tape(t)})
		if err != nil {
			return err
		}
		defer k.Close()
		if _, err := k.Channels(); err != nil {
			return err
		}
		_, err = k.Host("test").Ask(t.Context(), from("me", "hello"))
		return err
	}()
	return log.list(), err
}

func who(calls []string, hook string) (names string) {
	for _, call := range calls {
		if name, ok := strings.CutPrefix(call, hook+" "); ok {
			names += name
		}
	}
	return names
}

func TestOrderOfHooks(t *testing.T) {
	calls, err := exercise(t, "", nil)
	rig.Check(t, err)
	for i := range calls {
		calls[i], _, _ = strings.Cut(calls[i], " ")
	}
	rig.Equal(t, slices.Compact(calls), strings.Fields(`OpenStore Setup Channels Admit ResolveSession Steer LoadState BuildPrompt
		RunModel BeforeModel Complete AfterModel BeforeTool tool AfterTool SaveState Render Dispatch`))
}

func TestCallingRules(t *testing.T) {
	faults := map[string]func() error{
		"error": func() error { return errors.New("boom") },
		"panic": func() error { panic("boom") },
	}
	for hook, rule := range rules {
		t.Run(hook+"/answer", func(t *testing.T) {
			calls, _ := exercise(t, hook, func() error { return nil })
			rig.Equal(t, who(calls, hook), map[bool]string{true: "ab", false: "abc"}[rule == first])
		})
		for name, fault := range faults {
			t.Run(hook+"/"+name, func(t *testing.T) {
				calls, err := exercise(t, hook, fault)
				rig.Equal(t, who(calls, hook), map[bool]string{true: "abc", false: "ab"}[rule == all])
				if spread := strings.Contains(fmt.Sprint(err), "boom"); spread == (rule == all) {
					t.Errorf("the turn ended with %v", err)
				}
			})
		}
	}
}

func TestFailingGuardDenies(t *testing.T) {
	for guard, guarded := range map[string]string{"Admit": "LoadState a", "BeforeModel": "Complete a", "BeforeTool": "tool"} {
		calls, err := exercise(t, guard, func() error { panic("boom") })
		rig.WantError(t, err, "b panicked at hooks_test.go:")
		if slices.Contains(calls, guarded) {
			t.Errorf("%s ran after %s panicked", guarded, guard)
		}
	}
}

func TestFailedTurnIsSavedObservedAndDispatched(t *testing.T) {
	calls, _ := exercise(t, "RunModel", func() error { return errors.New("boom") })
	for hook, want := range map[string]string{"SaveState": "abc", "Render": "", "OnError": "abc", "Dispatch": "abc"} {
		rig.Equal(t, hook+" "+who(calls, hook), hook+" "+want)
	}
}

// editor adds its name wherever a chain lets it.
type editor string

func (e editor) Name() string { return string(e) }

func (e editor) edit(text *string) error {
	*text += string(e)
	return nil
}

func (e editor) Admit(_ ctx, m *agent.Message) error                      { return e.edit(&m.Text) }
func (e editor) BeforeModel(_ ctx, _ *agent.Turn, r *agent.Request) error { return e.edit(&r.System) }
func (e editor) BeforeTool(_ ctx, _ *agent.Turn, c *agent.Call) error     { return e.edit(&c.Args) }
func (e editor) Render(_ ctx, t *agent.Turn) error                        { return e.edit(&t.Reply) }
func (e editor) AfterTool(_ ctx, _ *agent.Turn, _ agent.Call, r *agent.Result) error {
	return e.edit(&r.Text)
}

func (editor) Complete(_ ctx, r agent.Request, say func(string)) (agent.Response, error) {
	say(r.System)
	return agent.Response{}, nil
}

func TestChainsPassEditsOn(t *testing.T) {
	host := agenttest.Host(t, editor("1"), editor("2"),
		toolbox{{Name: "echo", Run: func(_ ctx, c agent.Call) (string, error) { return " args=" + c.Args + " result=", nil }}},
		runner(func(c ctx, t *agent.Turn) error {
			t.Say(t.Message.Text)
			_, err := t.Complete(c, agent.Request{System: " request="}, t.Say)
			t.Say(t.Call(c, agent.Call{Name: "echo", Args: "9"}).Text + " reply=")
			return err
		}))
	reply, err := host.Ask(t.Context(), from("me", "message="))
	rig.Check(t, err)
	rig.Equal(t, reply, "message=12 request=12 args=912 result=12 reply=12")
}

func TestNamesMustBeUnique(t *testing.T) {
	_, err := agent.New(agent.Options{Plugins: []agent.Plugin{editor("x"), editor("x")}})
	rig.WantError(t, err, `two plugins named "x"`)
	_, err = agent.New(agent.Options{Plugins: []agent.Plugin{toolbox{{Name: "t"}, {Name: "t"}}}})
	rig.WantError(t, err, `two tools named "t"`)
}
