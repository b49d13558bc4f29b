//go:build soak && linux

package soak

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/guest"
	"example.com/peep/internal/rig/ledger"
	"example.com/peep/internal/rig/mqtttest"
)

// awaitTurn returns once peep has begun a turn for a new job.
func awaitTurn(books *ledger.Ledger) {
	before := books.Tally().Accepted
	books.Await(func(now ledger.Tally) bool { return now.Accepted > before })
}

// awaitPoint returns somewhere in the next turn or two, however slowly they run:
// after a few steps, and a part of the time that the last of them took.
func awaitPoint(books *ledger.Ledger, random *rand.Rand) {
	var began time.Time
	for range 2 + random.IntN(6) {
		before := books.Tally().Steps
		began = time.Now()
		books.Await(func(now ledger.Tally) bool { return now.Steps > before })
	}
	time.Sleep(within(random, 1+time.Since(began)))
}

// wantHits fails a run whose faults all missed the moment at which an action could be repeated.
func wantHits(t *testing.T, faults int, ends map[string]int) {
	t.Helper()
	if t.Logf("%d faults; the jobs: %v", faults, ends); faults >= 50 && ends[ledger.InDoubt] == 0 {
		t.Error("no job", ledger.InDoubt)
	}
}

func TestKills(t *testing.T) {
	binary, home, random := rig.Build(t, "./cmd/peep"), t.TempDir(), seeded(t)
	broker, books, tape := mqtttest.Start(t), ledger.New(t, time.Millisecond), filepath.Join(home, "tape.db")
	write(t, home, "peep.yaml", books.Config()+broker.Config())
	books.Peers(broker.Addr, 2)

	var starts []time.Duration
	kills := scaled(t, 1000)
	for i := range kills {
		began := time.Now()
		log, kill := rig.StartVictim(t, run(binary, home))
		log.Await(t, "peep is up")
		starts = append(starts, time.Since(began))
		awaitTurn(books)
		time.Sleep(within(random, 40*time.Millisecond)) // a turn or two
		kill()
		books.Check(tape) // now, since the next start would mend it

		if i%10 == 0 { // one more, while it clears up after that one
			_, kill := rig.StartVictim(t, run(binary, home))
			time.Sleep(within(random, 2*median(starts)))
			kill()
		}
	}
	_, kill := rig.StartVictim(t, run(binary, home))
	books.Settle()
	kill()
	wantHits(t, kills, books.Audit(tape))
	t.Logf("up again after %s", spread(starts))
	if _, err := os.Stat(tape + ".damaged"); err == nil {
		t.Error("peep had to mend the tape")
	}
}

func TestPowerCuts(t *testing.T) {
	home, tape, random := t.TempDir(), filepath.Join(t.TempDir(), "tape.db"), seeded(t)
	broker, books := mqtttest.Start(t), ledger.New(t, 10*time.Millisecond)
	write(t, home, "peep.yaml", guest.Reached(books.Config()+broker.Config()))
	board := guest.Machine{
		Disk: guest.NewDisk(t, home), Reach: []string{books.URL, "tcp://" + broker.Addr},
		Files: map[string]string{"/bin/peep": guest.Binary(t, "./cmd/peep")},
	}
	powerOn := board.Switch(t, "peep --home /disk run --mic off --speaker off")
	books.Peers(broker.Addr, 2)

	cuts := scaled(t, 50)
	for i := range cuts + 1 {
		console, cut := powerOn()
		if console.Await(t, "peep is up"); i < cuts {
			awaitPoint(books, random)
		} else {
			books.Settle()
		}
		cut()
		if said := console.String(); strings.Contains(said, "mended") || strings.Contains(said, "EXT4-fs error") {
			t.Fatalf("boot %d found damage:\n%s", i+1, said)
		}
		guest.Salvage(t, board.Disk, "/tape.db", tape)
		books.Check(tape)
	}
	wantHits(t, cuts, books.Audit(tape))
}
