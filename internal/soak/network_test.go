//go:build soak && linux

package soak

import (
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/ledger"
	"example.com/peep/internal/rig/mqtttest"
)

// The model, the site, Mosquitto and the peers are on the far side. Each fault begins in mid-turn.
func TestBadNetwork(t *testing.T) {
	if rig.Program(t, "ip", "iproute2"); !rig.Unshared(t, "--net", "--mount") {
		return
	}
	binary, home, random := rig.Build(t, "./cmd/peep"), t.TempDir(), seeded(t)
	wifi, broker, books := newLink(t), mqtttest.New(t), ledger.New(t, time.Millisecond)
	broker.Addr = strings.Replace(broker.Addr, "127.0.0.1", nas, 1)
	broker.Start()
	web, err := net.Listen("tcp", strings.Replace(books.URL, "http://127.0.0.1", nas, 1))
	rig.Check(t, err)
	defer web.Close()
	go func() { _ = http.Serve(web, books.Web) }() // until it is closed
	write(t, home, "peep.yaml", strings.ReplaceAll(books.Config(), "127.0.0.1", nas)+broker.Config())
	_, kill := rig.StartVictim(t, run(binary, home, "ip", "netns", "exec", "board"))
	books.Peers(broker.Addr, 2)

	sky := func(w weather) func() { return func() { wifi.Store(&w) } }
	card := func(state string) func() {
		return func() { rig.Run(t, "ip", "-n", "board", "link", "set", "wlan0", state) }
	}
	for _, fault := range []struct {
		name        string
		seconds     int
		start, stop func()
	}{
		{"silent", 5, sky(weather{loss: 1}), sky(weather{})},
		{"silent", 28, sky(weather{loss: 1}), sky(weather{})},
		{"silent", 150, sky(weather{loss: 1}), sky(weather{})},
		{"card down", 40, card("down"), card("up")},
		{"slow", 60, sky(weather{loss: 0.1, delay: 200 * time.Millisecond}), sky(weather{})},
	} {
		books.AwaitDone(10)
		time.Sleep(within(random, 40*time.Millisecond))
		before, length := books.Tally().Done, time.Duration(scaled(t, fault.seconds))*time.Second
		fault.start()
		time.Sleep(length)
		fault.stop()
		restored, during := time.Now(), books.Tally()
		books.Await(func(now ledger.Tally) bool { return now.Answered > during.Sent && now.Done > during.Done })
		t.Logf("%s for %v: %d jobs done meanwhile, and a new one %.1f s after", fault.name, length, during.Done-before, time.Since(restored).Seconds())
	}
	books.Settle()
	kill()
	t.Logf("%d jobs: %v", books.Tally().Sent, books.Audit(filepath.Join(home, "tape.db")))
}
