package bench

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

const peep = "bin/peep"

// The rows that have a budget.
const (
	rowSize     = "size, MiB"
	rowMessage  = "one message, ms"
	rowHello    = `request for "hello", bytes`
	rowPrefix   = "turns that changed the prefix"
	rowRSS      = "VmRSS, MiB"
	rowAnon     = "RssAnon, MiB"
	rowRestless = "idle seconds with a wake-up, of 60"
	rowWritten  = "files written while idle"
	rowCalls    = "model calls while idle"
)

// No agent answers these by itself, as peep would an order for a timer.
var conversation = []string{
	"hello", "My name is Ada.", "I grow tomatoes on the balcony.", "Why do their leaves curl?", "How often should I water them?",
	"Suggest a dinner that uses them.", "Make it vegetarian.", "Which wine goes with that?", "Say that in French.", "Sum up our talk.",
}

func BenchmarkCompare(b *testing.B) {
	raiseLoopback(b)
	peers, boards := newTable(), newTable()
	b.Run("peers", func(b *testing.B) { besidePeers(b, peers) })
	b.Run("board", func(b *testing.B) { onBoards(b, boards) })
	if missed := peers.missed + boards.missed; missed > 0 {
		b.Errorf("budgets missed: %d", missed)
	}
}

func besidePeers(b *testing.B, t *table) {
	programs := append([]string{peep}, strings.Fields(os.Getenv("PEEP_PEERS"))...)
	var talkers, idlers []*agent
	for _, program := range programs {
		a := newAgent(b, newServer(b), program)
		talkers, idlers = append(talkers, a), append(idlers, newAgent(b, newServer(b), program))
		t.set(rowSize, a.name, float64(a.size(b))/(1<<20))
	}
	converse(b, t, talkers)
	idle(b, t, idlers)

	t.print()
	t.atMost(rowSize, "peep", 14)
	t.halfOfPicoclaw(rowRSS)
	t.halfOfPicoclaw(rowMessage)
	t.atMost(rowRestless, "peep", 3) // Go's runtime wakes about once a minute
	t.atMost(rowHello, "peep", 7000)
	for _, row := range []string{rowPrefix, rowWritten, rowCalls} {
		t.atMost(row, "peep", 0)
	}
}

// converse has the agents take turns, so that a busy moment slows them alike.
func converse(b *testing.B, t *table, agents []*agent) {
	wall, cpu := map[*agent][]time.Duration{}, map[*agent][]time.Duration{}
	for _, message := range conversation {
		for _, a := range agents {
			began := time.Now()
			out, state := a.run(b, append(a.ask, message)...)
			wall[a], cpu[a] = append(wall[a], time.Since(began)), append(cpu[a], state.UserTime()+state.SystemTime())
			if !strings.Contains(out, answer) {
				b.Fatalf("%s did not pass on the answer to %q:\n%s", a.name, message, out)
			}
		}
	}
	for _, a := range agents {
		requests := a.server.take()
		t.set(rowMessage, a.name, medianMillis(wall[a]))
		t.set("one message, CPU ms", a.name, medianMillis(cpu[a]))
		t.set("requests in all", a.name, float64(len(requests)))
		weigh(t, a.name, requests)
		t.set("last request, bytes", a.name, float64(requests[len(requests)-1].size))
	}
}

// weigh takes the prefix to be the tools and the system prompt.
func weigh(t *table, column string, requests []request) {
	var changes float64
	for i, r := range requests[1:] {
		if !reflect.DeepEqual(r.Tools, requests[i].Tools) || !slices.Equal(r.Messages[0], requests[i].Messages[0]) {
			changes++
		}
	}
	t.set(rowHello, column, float64(requests[0].size))
	t.set("tools in it", column, float64(len(requests[0].Tools)))
	t.set(rowPrefix, column, changes)
}

func idle(b *testing.B, t *table, agents []*agent) {
	var running []*process
	for _, a := range agents {
		var times []time.Duration
		for range 5 {
			p := a.start(b, a.serve...)
			times = append(times, p.ready)
			_ = p.stop() // not all exit cleanly on a signal
		}
		t.set("time to ready, ms", a.name, medianMillis(times))
	}
	for _, a := range agents {
		a.server.take()
		running = append(running, a.start(b, a.serve...))
	}
	for i, r := range watch(b, running...) {
		a := agents[i]
		t.set(rowRSS, a.name, r.rss)
		t.set(rowAnon, a.name, r.anon)
		t.set("wake-ups in an idle minute", a.name, r.wakeUps)
		t.set(rowRestless, a.name, r.restless)
		t.set("CPU in an idle minute, ms", a.name, r.cpuMillis)
		t.set(rowWritten, a.name, r.written)
		t.set(rowCalls, a.name, float64(len(a.server.take())))
	}
}

func medianMillis(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
