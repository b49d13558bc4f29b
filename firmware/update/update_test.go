package update

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/jobs"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/slot"
)

func serve(t *testing.T, folder string) string {
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(server.Close)
	return server.URL
}

func owned(name string, house *mqtttest.Broker) string {
	return fmt.Sprintf("name: %s\nmqtt: {url: 'tcp://%s', owners: [ada], guarded: true}", name, house.Addr)
}

func TestAnUpdateIsKeptThoughTheModelAndTheBrokerGoDown(t *testing.T) {
	t.Parallel()
	o, house := newOwner(t), mqtttest.Start(t)
	s := o.install(owned("den", house)).start()
	house.Subscribe("peep/den/status").Until("online")
	next := o.bundle(3, build(3, ""))
	updated := make(chan string)
	go func() { out, err := s.peep(nil, "update", serve(t, next)); updated <- fmt.Sprint(out, " ", err) }()
	s.log.Await(t, "peep is up")
	house.Stop()
	rig.Equal(t, <-updated, "runs v3; can go back to v2 <nil>")
	rig.Equal(t, []agent.Condition{s.health("model"), s.health("mqtt"), s.health(name)}, []agent.Condition{agent.Failed, agent.Failed, agent.OK})

	rig.Equal(t, s.do("update", next), "runs v3; can go back to v2")
	rig.Equal(t, s.do("update", "rollback"), "runs v2; can go back to v3")
}

func TestAnUpdateThatIsNotWellIsRolledBack(t *testing.T) {
	t.Parallel()
	for fault, why := range map[string]string{"fails": `its part "eyes" failed: no panel`, "hangs": `its part "eyes" hung`} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			o := newOwner(t)
			s := o.install("").start()
			_, err := s.peep(nil, "update", o.bundle(3, build(3, fault)))
			rig.WantError(t, err, "v3 was rolled back, and v2 runs again: "+why)
			s.log.Await(t, `msg="update failed" detail="v3 was rolled back`)
			rig.Equal(t, s.health(name), agent.Failed)
		})
	}
}

func TestOnlyAnOlderBinaryMayDoWithTheLastGoodConfig(t *testing.T) {
	t.Parallel()
	o := newOwner(t)
	addKey := func(s *shelf) {
		config := filepath.Join(s.home, "peep.yaml")
		write(t, config, string(read(t, config))+"later: true\n")
	}
	s := o.install("").start()
	s.do("update", o.bundle(3, build(3, "")))
	addKey(s)
	rig.Equal(t, s.do("update", "rollback"), "runs v2; can go back to v3")
	rig.Equal(t, s.health("config"), agent.Failed)

	s = o.install("").start()
	addKey(s)
	_, err := s.peep(o.pack(release(3, build(3, "")), build(3, "")), "update", "-")
	rig.WantError(t, err, `v3 was rolled back, and v2 runs again: its part "config" failed`)
}

func TestOnlyTheBoardsOwnPartsFailATrial(t *testing.T) {
	well := []string{"mic", "speaker", "input top", "model", "stt", "mqtt", "mcp lights"}
	for line, fails := range map[string]bool{
		"input top|failed|busy": true, "mic|off|no card": true, "telegram|failed|telegram panicked at x.go:1: nil": true,
		"mic|off|muted": false, "speaker|off|turned off": false, "eyes|failed|as before the update": false,
		"model|failed|the server said: it panicked at start": false, "stt|failed|down": false, "mqtt|failed|down": false, "mcp lights|failed|down": false,
	} {
		h := strings.Split(line, "|")
		if err := regression(agent.Status{Health: []agent.Health{{Part: h[0], Condition: agent.Condition(h[1]), Detail: h[2]}}}, well); (err != nil) != fails {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestARestartWaitsForTalkToEndButNotForEver(t *testing.T) {
	for talk, want := range map[time.Duration]time.Duration{0: 2 * time.Second, 30 * time.Second: 32 * time.Second, time.Hour: 2 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			host, start := agenttest.Host(t), time.Now()
			defer time.AfterFunc(talk, host.Enter(agent.Speaking)).Stop()
			awaitQuiet(context.Background(), host, 2*time.Minute)
			rig.Equal(t, time.Since(start), want)
		})
	}
}

// bell rings until a time.
type bell struct {
	jobs.Bell
	until time.Time
}

func (b bell) Ringing() bool { return time.Now().Before(b.until) }

func TestARestartWaitsForARingButNotForEver(t *testing.T) {
	for ring, want := range map[time.Duration]time.Duration{29 * time.Second: 30 * time.Second, time.Hour: 2 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			host, start := agenttest.Host(t), time.Now()
			agent.Provide[jobs.Bell](host, bell{until: start.Add(ring)})
			awaitQuiet(context.Background(), host, 2*time.Minute)
			rig.Equal(t, time.Since(start), want)
		})
	}
}

func TestARollbackIsAFaultForADay(t *testing.T) {
	s := newOwner(t).install("")
	rig.Check(t, s.slots.Install(release(3, []byte("exit 1")), strings.NewReader("exit 1")))
	_ = s.launcher("--start").Run()
	rig.Check(t, s.launcher("--stopped").Run())
	state, err := s.slots.State()
	rig.Check(t, err)
	for after, want := range map[time.Duration]agent.Condition{time.Hour: agent.Failed, 25 * time.Hour: agent.OK} {
		kernel := agenttest.Start(t, agent.Options{Store: agenttest.Tape(t), Now: func() time.Time { return state.Since.Add(after) }})
		p := &plugin{host: kernel.Host(name), slots: s.slots}
		_, err := p.report()
		rig.Check(t, err)
		h := p.host.Status().Health[0]
		rig.Equal(t, []any{h.Condition, h.Detail}, []any{want, state.Err().Error()})
	}
}

func TestAnOwnersWordOverMQTT(t *testing.T) {
	t.Parallel()
	o, house := newOwner(t), mqtttest.Start(t)
	o.install(owned("den", house)).start()
	house.Subscribe("peep/den/status").Until("online")
	results, news := house.Subscribe("peep/den/result/+"), house.Subscribe("peep/den/out/ada")
	expect := func(c *mqtttest.Client, want string) {
		t.Helper()
		if got := c.Next().Payload; !strings.Contains(got, want) {
			t.Fatalf("got %s; want %s", got, want)
		}
	}
	call := func(peer, url, want string) {
		t.Helper()
		results.Publish("peep/den/call/"+peer, fmt.Sprintf(`{"command":"update","args":{"url":%q}}`, url))
		expect(results, want)
	}
	next, cut := o.bundle(3, build(3, "")), o.bundle(3, build(3, ""))
	whole := read(t, filepath.Join(cut, bundleName("arm64")))
	write(t, filepath.Join(cut, bundleName("arm64")), whole[:len(whole)-30])

	call("bob", serve(t, next), "not for the household level")
	call("ada", next, "no bundle is named")
	call("ada", serve(t, o.bundle(1, build(1, ""))), "older than what runs")
	call("ada", serve(t, cut), `"version":"v3"`)
	expect(news, "The update was not installed: the bundle is cut short")
	call("ada", serve(t, next), `"version":"v3"`)
	call("ada", serve(t, next), slot.ErrBusy.Error())
	expect(news, "den now runs v3.")
}
