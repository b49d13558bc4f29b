//go:build e2e

package e2e

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/ledger"
	"example.com/peep/internal/rig/mqtttest"
)

func TestNothingIsLostOrDoneTwiceThroughKills(t *testing.T) {
	const peers, jobs, kills = 4, 1000, 10
	binary, home, random := rig.Build(t, "./cmd/peep"), t.TempDir(), rand.New(rand.NewPCG(4, 1000))
	broker := mqtttest.Start(t, "autosave_on_changes true", "autosave_interval 1") // a crash must not cost the senders their sessions
	books := ledger.New(t, 0)
	rig.Check(t, os.WriteFile(filepath.Join(home, "peep.yaml"), []byte(books.Config()+broker.Config()), 0o600))
	start := func() (kill func()) {
		_, kill = rig.StartVictim(t, exec.Command(binary, "--home", home, "run", "--mic", "off", "--speaker", "off"))
		return kill
	}
	killPeep := start()
	books.Peers(broker.Addr, peers)

	victims := slices.Repeat([]string{"peep", "broker"}, kills)
	random.Shuffle(len(victims), func(i, j int) { victims[i], victims[j] = victims[j], victims[i] })
	for _, victim := range victims {
		if books.AwaitDone(45); victim == "peep" {
			killPeep()
			killPeep = start()
		} else {
			broker.Kill()
			broker.Start()
		}
	}
	books.Await(func(now ledger.Tally) bool { return now.Sent >= jobs })
	books.Settle()
	killPeep()
	t.Log(books.Audit(filepath.Join(home, "tape.db")))
}
