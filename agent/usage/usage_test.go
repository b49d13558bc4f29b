package usage

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/agent/loop"
	"example.com/peep/agent/model"
	"example.com/peep/agent/tools"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	m.Run()
}

type device struct {
	*agent.Host
	t      *testing.T
	server *modeltest.Server
	store  *agenttest.Counting
	now    time.Time
}

func start(t *testing.T, script ...modeltest.Reply) *device {
	d := &device{t: t, server: modeltest.New(t, script...), store: &agenttest.Counting{Store: agenttest.Tape(t)}, now: agenttest.Noon()}
	t.Setenv("OPENAI_BASE_URL", d.server.URL)
	d.restart()
	return d
}

func (d *device) restart() {
	plugins := []agent.Plugin{model.New(), tools.Clock(), &plugin{config: config{Background: 1000}}, loop.New()}
	d.Host = agenttest.Start(d.t, agent.Options{Device: agenttest.Device(d.t), Plugins: plugins, Store: d.store, Now: func() time.Time { return d.now }}).Host("test")
}

func (d *device) ask(background bool) error {
	_, err := d.Ask(d.t.Context(), agent.Message{Channel: "test", Level: agent.Owner, Text: "hello", Background: background})
	return err
}

func costs(in, out int, reply modeltest.Reply) modeltest.Reply {
	return modeltest.Steps(modeltest.Usage(in, out), reply)
}

func TestOneEventATurnAndNoMoreCommits(t *testing.T) {
	d := start(t, costs(100, 5, modeltest.Say("Hi.")), costs(200, 10, modeltest.Call("clock", "{}")), costs(300, 20, modeltest.Say("Noon.")))
	rig.Check(t, d.ask(false))
	rig.Equal(t, d.store.Commits, 2)
	rig.Check(t, d.ask(false))
	events := slices.DeleteFunc(agenttest.Lines(t, d.store), func(line string) bool { return line[:5] != "event" })
	rig.Equal(t, events, []string{"event usage: 100 tokens in, 5 out", "event usage: 500 tokens in, 30 out"})
	rig.Equal(t, d.Status().Tokens, agent.Usage{In: 600, Out: 35})
	rig.Equal(t, d.server.Requests()[0].Field("stream_options"), `{"include_usage":true}`)
}

func TestUncountedAndBrokenAnswersAreEstimated(t *testing.T) {
	d := start(t, modeltest.Say("Twelve bytes"), modeltest.Text("Six by"), modeltest.Fail(401, "no"))
	rig.Check(t, d.ask(false))
	first := d.Status().Tokens
	rig.Equal(t, first.In > 0 && first.Out == 4, true)
	rig.WantError(t, d.ask(false), "hung up")
	rig.WantError(t, d.ask(false), "wants a key")
	rig.Equal(t, d.Status().Tokens.Out, 6)
}

func TestTotalSurvivesARestartWithAWrongClock(t *testing.T) {
	d := start(t, costs(100, 5, modeltest.Say("a")), costs(7, 1, modeltest.Say("b")), costs(10, 2, modeltest.Say("c")))
	rig.Check(t, d.ask(false))
	d.restart()
	rig.Equal(t, d.Status().Tokens, agent.Usage{In: 100, Out: 5})

	d.now = time.Unix(0, 0)
	d.restart()
	rig.Check(t, d.ask(false))
	d.now = agenttest.Noon()
	rig.Check(t, d.ask(false))
	rig.Equal(t, d.Status().Tokens, agent.Usage{In: 110, Out: 7})
}

func TestBudgetStopsOnlyBackgroundWorkUntilMidnight(t *testing.T) {
	d := start(t, costs(5000, 1, modeltest.Say("live")), costs(600, 1, modeltest.Say("a")), costs(600, 1, modeltest.Call("clock", "{}")))
	rig.Check(t, d.ask(false))
	rig.Check(t, d.ask(true))
	rig.WantError(t, d.ask(true), "1000 tokens", "usage.background") // in mid-turn
	d.restart()
	rig.WantError(t, d.ask(true), "usage.background")
	rig.Equal(t, len(d.server.Requests()), 3)

	rig.Check(t, d.ask(false))
	d.now = d.now.Add(12 * time.Hour)
	rig.Check(t, d.ask(true))
}

// instant is a model with no socket, for the fake clock's sake.
type instant struct{}

func (instant) Name() string { return "instant" }

func (instant) Complete(_ context.Context, _ agent.Request, say func(string)) (agent.Response, error) {
	say("Hi.")
	return agent.Response{Text: "Hi.", Usage: agent.Usage{In: 9, Out: 1}}, nil
}

func TestIdleStatusIsClearedAtTheUsersMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // it starts at midnight UTC
		here := agenttest.Device(t)
		here.Zone = time.FixedZone("", 3*60*60)
		host := agenttest.Start(t, agent.Options{Device: here, Plugins: []agent.Plugin{instant{}, New(), loop.New()}, Store: agenttest.Tape(t)}).Host("test")
		_, err := host.Ask(t.Context(), agent.Message{Channel: "test", Text: "hello"})
		rig.Check(t, err)
		time.Sleep(21*time.Hour - time.Second)
		rig.Equal(t, host.Status().Tokens, agent.Usage{In: 9, Out: 1})
		time.Sleep(2 * time.Second)
		rig.Equal(t, host.Status().Tokens, agent.Usage{})
	})
}
