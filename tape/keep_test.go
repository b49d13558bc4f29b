package tape_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/internal/pulse"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

// kept is a tape under care, with what it has told.
type kept struct {
	*tape.File
	told rig.Output
}

func keep(t *testing.T, path string) *kept {
	t.Helper()
	k := new(kept)
	var err error
	k.File, err = tape.Keep(path, tape.Care{
		Pulse: new(pulse.Pulse), Settle: time.Minute,
		Report: func(err error) { fmt.Fprintln(&k.told, "fault:", err) },
		Mended: func(how string) { fmt.Fprintln(&k.told, how) },
	})
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, k.Close()) })
	return k
}

func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// tend lets an hour pass. The tape must have been opened in the same bubble.
func (k *kept) tend(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	k.Tend(ctx)
}

// whole gives every text, after a check that leaves nothing to mend.
func (k *kept) whole(t *testing.T) (texts []string) {
	t.Helper()
	k.tend(t)
	_, err := k.Check()
	rig.Check(t, err)
	for e, err := range tape.All(k, "") {
		rig.Check(t, err)
		texts = append(texts, e.Text)
	}
	return texts
}

// lived is a closed tape of 300 entries in a snapshot and 20 since, and two phones of which one was unpaired since.
func lived(t *testing.T) (path string, content, snapshot []byte, texts []string) {
	path, _ = written(t)
	phone := func(name string, value []byte) tape.Record {
		return tape.Record{Space: "phones", Key: name, Value: value}
	}
	synctest.Test(t, func(t *testing.T) {
		k := keep(t, path)
		rig.Check(t, k.Commit(tape.Batch{Records: []tape.Record{phone("ada", []byte("1")), phone("gone", []byte("2"))}}))
		k.tend(t)
		rig.Check(t, k.Commit(tape.Batch{Records: []tape.Record{phone("gone", nil)}}))
		for i := range 20 {
			commit(t, k, said("b", fmt.Sprint("later ", i)))
		}
		for e, err := range tape.All(k, "") {
			rig.Check(t, err)
			texts = append(texts, e.Text)
		}
	})
	content, err := os.ReadFile(path)
	rig.Check(t, err)
	snapshot, err = os.ReadFile(path + ".snapshot")
	rig.Check(t, err)
	return path, content, snapshot, texts
}

func lay(t *testing.T, content, snapshot []byte) string {
	path := filepath.Join(t.TempDir(), "tape.db")
	rig.Check(t, os.WriteFile(path, content, 0o600))
	if snapshot != nil {
		rig.Check(t, os.WriteFile(path+".snapshot", snapshot, 0o600))
		rig.Check(t, os.Chtimes(path+".snapshot", time.Time{}, time.Unix(1, 0)))
	}
	return path
}

func zeroed(content []byte, from, to int) []byte {
	content = bytes.Clone(content)
	clear(content[min(from*os.Getpagesize(), len(content)):min(to*os.Getpagesize(), len(content))])
	return content
}

func TestDamageIsMended(t *testing.T) {
	_, content, snapshot, texts := lived(t)
	flipped := bytes.ReplaceAll(content, []byte("message 150"), []byte("message 151"))
	for name, c := range map[string]struct {
		content, snapshot []byte
		texts             []string
		phones            int
	}{
		"a flipped bit":              {flipped, snapshot, texts, 1},
		"a flipped bit, no snapshot": {flipped, nil, slices.Delete(slices.Clone(texts), 150, 151), 1},
		"no meta page":               {zeroed(content, 0, 2), snapshot, texts, 2},
		"no meta page, no snapshot":  {zeroed(content, 0, 2), nil, texts, 0},
		"only meta pages":            {zeroed(content, 2, 1000), snapshot, texts[:300], 2},
		"cut short":                  {content[:100], snapshot, texts[:300], 2},
		"empty":                      {nil, snapshot, texts[:300], 2},
		"not a tape":                 {bytes.Repeat([]byte("text\n"), 5000), nil, nil, 0},
	} {
		bubble(t, name, func(t *testing.T) {
			path := lay(t, c.content, c.snapshot)
			k := keep(t, path)
			rig.Equal(t, k.whole(t), c.texts)
			k.told.Expect(t, fmt.Sprintf("%d entries are restored", len(c.texts)), "fault: <nil>")
			phones, err := k.Records("phones", "")
			rig.Check(t, err)
			rig.Equal(t, len(phones), c.phones)
			rig.Equal(t, bytes.Contains([]byte(k.told.String()), []byte("check the paired phones")), c.phones != 1)
			aside, err := os.ReadFile(path + ".damaged")
			rig.Check(t, err)
			rig.Equal(t, bytes.Equal(aside, c.content), true)
		})
	}
}

func TestAMendingThatWasCutShortStartsOver(t *testing.T) {
	_, content, snapshot, texts := lived(t)
	for name, draft := range map[string][]byte{"whole": content, "torn": zeroed(content, 2, 1000)} {
		bubble(t, name, func(t *testing.T) {
			path := lay(t, zeroed(content, 0, 2), snapshot)
			rig.Check(t, os.WriteFile(path+".new", draft, 0o600))
			k := keep(t, path)
			rig.Equal(t, bytes.Contains([]byte(k.told.String()), []byte("cannot be mended")), false)
			rig.Equal(t, k.whole(t), texts)
		})
	}
}

func TestAnotherProcessIsLeftToItsMending(t *testing.T) {
	path := lay(t, []byte("text"), nil)
	other, err := tape.Open(path + ".new")
	rig.Check(t, err)
	defer other.Close()
	_, err = tape.Keep(path, tape.Care{Pulse: new(pulse.Pulse), Report: func(error) {}})
	rig.WantError(t, err, tape.ErrBusy.Error())
	_, err = os.Stat(path + ".new")
	rig.Check(t, err)
}

func TestAnyDamageLeavesATapeThatWorks(t *testing.T) {
	_, content, snapshot, texts := lived(t)
	size := os.Getpagesize()
	for seed := range uint64(18) {
		bubble(t, fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 6))
			harmed, at := bytes.Clone(content), 2+random.IntN(len(snapshot)/size)
			switch seed % 3 {
			case 0:
				harmed = harmed[:min(at*size, len(harmed))]
			case 1:
				harmed = zeroed(harmed, at, at+1+random.IntN(8))
			default:
				for i := at * size; i < min((at+4)*size, len(harmed)); i++ {
					harmed[i] = byte(random.Uint32())
				}
			}
			k := keep(t, lay(t, harmed, snapshot))
			commit(t, k, said("b", "anew"))
			got := k.whole(t)
			rig.Equal(t, got[:300], texts[:300])
			rig.Equal(t, got[len(got)-1], "anew")
			for _, text := range got[300 : len(got)-1] {
				rig.Equal(t, slices.Contains(texts, text), true)
			}
		})
	}
}

func TestAReadThatMeetsDamageIsAnsweredFromTheMendedTape(t *testing.T) {
	path, content, _, texts := lived(t)
	k := keep(t, path)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	rig.Check(t, err)
	defer file.Close()
	size := os.Getpagesize()
	_, err = file.WriteAt(make([]byte, size), int64(bytes.Index(content, []byte("message 150"))/size*size))
	rig.Check(t, err)
	all, err := k.Read(tape.Query{})
	rig.Check(t, err)
	rig.Equal(t, len(all), len(texts))
}

func TestAnUpdateOnTrialMendsNothing(t *testing.T) {
	path := lay(t, []byte("text"), nil)
	_, err := tape.Keep(path, tape.Care{Wary: true})
	rig.WantError(t, err, "is damaged")
	content, _ := os.ReadFile(path)
	rig.Equal(t, string(content), "text")
}

func TestForgettingCoversTheCopies(t *testing.T) {
	_, content, snapshot, texts := lived(t)
	path := lay(t, zeroed(content, 0, 2), snapshot)
	synctest.Test(t, func(t *testing.T) {
		k := keep(t, path)
		_, err := k.Erase(t.Context(), tape.Erasure{Text: "message 150"})
		rig.Check(t, err)
		rig.Equal(t, len(k.whole(t)), len(texts)-1)
	})
	files, err := filepath.Glob(path + "*")
	rig.Check(t, err)
	rig.Equal(t, files, []string{path, path + ".snapshot"})
	for _, file := range files {
		content, _ := os.ReadFile(file)
		rig.Equal(t, bytes.Contains(content, []byte("message 149")), true)
		rig.Equal(t, bytes.Contains(content, []byte("message 150")), false)
	}
}

func TestSnapshotsAreDailyAndOnlyOfAChange(t *testing.T) {
	path, _ := written(t)
	synctest.Test(t, func(t *testing.T) {
		k := keep(t, path)
		has := func(text string) bool {
			content, _ := os.ReadFile(path + ".snapshot")
			return bytes.Contains(content, []byte(text))
		}
		write := func(text string) { // files do not know the bubble's clock
			commit(t, k, said("a", text))
			rig.Check(t, os.Chtimes(path, time.Time{}, time.Now()))
		}
		write("first")
		k.tend(t)
		rig.Equal(t, has("first"), true)
		write("second")
		k.tend(t)
		rig.Equal(t, has("second"), false)
		time.Sleep(22 * time.Hour)
		k.tend(t)
		rig.Equal(t, has("second"), true)

		before, _ := os.Stat(path + ".snapshot")
		time.Sleep(100 * time.Hour)
		k.tend(t)
		after, _ := os.Stat(path + ".snapshot")
		rig.Equal(t, os.SameFile(before, after), true)
	})
}

func TestATapeThatIsReopenedAfterItsSnapshotMissesNothingAndStaysLocked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tape.db")
	synctest.Test(t, func(t *testing.T) {
		k := keep(t, path)
		var writer sync.WaitGroup
		writer.Go(func() {
			time.Sleep(time.Minute) // when the snapshot is due
			for i := range 100 {
				commit(t, k, said("a", fmt.Sprint("word ", i)))
			}
		})
		k.tend(t)
		writer.Wait()
		_, err := tape.Open(path)
		rig.Equal(t, errors.Is(err, tape.ErrBusy), true)
		rig.Equal(t, len(k.whole(t)), 100)
		rig.Equal(t, k.told.String(), "")
	})
}

func TestCheckingIsSafeDuringCommits(t *testing.T) {
	store := agenttest.Tape(t)
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i := range 100 {
			commit(t, store, said("a", fmt.Sprint("word ", i)))
		}
	})
	for report := (tape.Report{}); report.Entries < 100; {
		var err error
		report, err = store.Check()
		rig.Check(t, err)
	}
}
