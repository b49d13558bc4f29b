package tape

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

type noPulse struct{}

func (noPulse) Begin() {}
func (noPulse) Beat()  {}
func (noPulse) End()   {}

func TestAReopeningThatFailsLosesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tape.db")
	var faults []bool
	f, err := Keep(path, Care{Pulse: noPulse{}, Report: func(err error) { faults = append(faults, err != nil) }})
	rig.Check(t, err)
	defer f.Close()
	say := func(text string) {
		rig.Check(t, f.Commit(Batch{Entries: []Entry{{Session: "a", Time: time.Unix(1, 0), Kind: Message, Role: User, Text: text}}}))
	}
	say("before")
	rig.Check(t, os.Rename(path, path+".away"))
	rig.Check(t, os.Mkdir(path, 0o700))
	f.reopen(t.Context())
	say("meanwhile")
	rig.Check(t, os.Remove(path))
	rig.Check(t, os.Rename(path+".away", path))
	rig.Check(t, f.revive())

	texts := map[ID]string{}
	for e, err := range All(f, "") {
		rig.Check(t, err)
		texts[e.ID] = e.Text
	}
	rig.Equal(t, texts, map[ID]string{1: "before", 2: "meanwhile"})
	rig.Equal(t, faults, []bool{true, false})
}

func TestASnapshotThatOutlastsTheStopLeavesTheTapeClosed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tape.db")
	f, err := Keep(path, Care{})
	rig.Check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	stop()
	rig.Check(t, f.Close())
	f.reopen(ctx)

	next, err := Open(path)
	rig.Check(t, err)
	rig.Check(t, next.Close())
}
