package plugintest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/plugintest"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

type probe struct {
	config struct {
		Size int `range:"1,9"`
	}
	host  *agent.Host
	steps []string
}

func (*probe) Name() string                   { return "probe" }
func (p *probe) Config() any                  { return &p.config }
func (p *probe) Setup(host *agent.Host) error { p.host = host; return nil }
func (p *probe) Close() error                 { p.steps = append(p.steps, "closed"); return nil }

func (p *probe) Channels() ([]agent.Channel, error) {
	return []agent.Channel{{Name: "probe", Run: func(ctx context.Context) error {
		p.steps = append(p.steps, "up")
		p.host.Report("probe", agent.OK, "")
		<-ctx.Done()
		p.steps = append(p.steps, "down")
		return ctx.Err()
	}}}, nil
}

func TestAPluginLivesAsInARealPeep(t *testing.T) {
	p := &probe{}
	t.Run("life", func(t *testing.T) {
		plugintest.Start(t, "language: zh\nprobe: {size: 3}", p).RunChannels("probe")
		rig.Equal(t, fmt.Sprint(p.config.Size, p.host.Device.Language, p.steps), "3zh[up]")
	})
	rig.Equal(t, p.steps, []string{"up", "down", "closed"})

	_, err := plugintest.New(t, "probe: {size: 10}", &probe{})
	rig.WantError(t, err, "probe.size")
}

func TestTheModelFollowsItsScriptAndThenRepeats(t *testing.T) {
	peep := plugintest.Start(t, "", agenttest.Tools{agenttest.Echo("echo")})
	peep.Script(plugintest.Call("echo", "{}"), plugintest.Say("Done."), plugintest.Call("echo", `{"a":1}`))
	for _, want := range []string{"Done.", `echo {"a":1}`, "You said: go"} {
		rig.Equal(t, peep.Ask(agent.Guest, "go"), want)
	}
	rig.Equal(t, len(peep.Requests()), 5)
}

type wary struct{}

func (wary) Name() string { return "wary" }

func (wary) BeforeTool(_ context.Context, _ *agent.Turn, call *agent.Call) error {
	if call.Risk = "make an echo"; call.Args != "{}" {
		return errors.New("no arguments")
	}
	return nil
}

func TestAGuardDecidesBeforeAnyoneIsAsked(t *testing.T) {
	peep := plugintest.Start(t, "", agenttest.Tools{agenttest.Echo("echo")}, wary{})
	rig.Equal(t, peep.Ask(agent.Owner, "/echo a=1"), "error: not run: no arguments")
	rig.Equal(t, strings.Contains(peep.Ask(agent.Owner, "/echo"), "make an echo"), true)
	rig.Equal(t, strings.Contains(peep.Ask(agent.Owner, "/yes"), "echo {}"), true)
}
