//go:build soak && linux

package soak

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/ledger"
	"example.com/peep/internal/rig/mqtttest"
)

// The disk fills in mid-turn, and stays full for up to 100 more jobs.
func TestFullDisk(t *testing.T) {
	if !rig.Unshared(t, "--mount") {
		return
	}
	binary, home, random := rig.Build(t, "./cmd/peep"), t.TempDir(), seeded(t)
	rig.Check(t, syscall.Mount("none", home, "tmpfs", 0, "size=64m"))
	t.Cleanup(func() { rig.Check(t, syscall.Unmount(home, syscall.MNT_DETACH)) })
	broker, books := mqtttest.Start(t), ledger.New(t, time.Millisecond)
	write(t, home, "peep.yaml", books.Config()+broker.Config())
	log, kill := rig.StartVictim(t, run(binary, home))
	books.Peers(broker.Addr, 2)

	var cures []time.Duration
	for range scaled(t, 20) {
		books.AwaitDone(1 + random.IntN(20))
		filler := filepath.Join(home, "filler")
		rig.WantError(t, os.WriteFile(filler, make([]byte, 64<<20), 0o600), "no space left")
		log.Await(t, "kept only in memory")
		books.AwaitDone(1 + random.IntN(100))
		rig.Check(t, os.Remove(filler))
		freed := time.Now()
		log.Await(t, "tape ok")
		cures = append(cures, time.Since(freed))
	}
	books.Settle()
	kill()
	rig.Equal(t, books.Audit(filepath.Join(home, "tape.db")), map[string]int{"done": books.Tally().Sent})
	t.Logf("full %d times, %d jobs; saving again after %s", len(cures), books.Tally().Sent, spread(cures))
}
