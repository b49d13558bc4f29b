package tape_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	bolt "go.etcd.io/bbolt"

	"example.com/peep/internal/rig"
	"example.com/peep/tape"
)

// written makes a closed tape of 300 entries, and returns its path and bytes.
func written(t testing.TB) (string, []byte) {
	path := filepath.Join(t.TempDir(), "tape.db")
	store, err := tape.Open(path)
	rig.Check(t, err)
	var entries []tape.Entry
	for i := range 300 {
		entries = append(entries, said("a", fmt.Sprintf("message %03d", i)))
	}
	commit(t, store, entries...)
	report, err := store.Check()
	rig.Check(t, err)
	rig.Equal(t, report, tape.Report{Format: 1, Sessions: 1, Entries: 300, Bytes: report.Bytes})
	rig.Check(t, store.Close())
	content, err := os.ReadFile(path)
	rig.Check(t, err)
	return path, content[:report.Bytes]
}

func openAndCheck(path string) error {
	store, err := tape.Open(path)
	if err != nil {
		return err
	}
	_, err = store.Check()
	return errors.Join(err, store.Close())
}

func TestForeignFilesAreRefusedUnchanged(t *testing.T) {
	for want, edit := range map[string]func(*bolt.Tx) error{
		"has format 2, and this peep reads up to 1: update peep": func(tx *bolt.Tx) error {
			return tx.Bucket([]byte("meta")).Put([]byte("format"), []byte("2"))
		},
		"some other program's database": func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte("meta")) },
	} {
		path, _ := written(t)
		db, err := bolt.Open(path, 0o600, nil)
		rig.Check(t, err)
		rig.Check(t, errors.Join(db.Update(edit), db.Close()))
		before, _ := os.ReadFile(path)
		rig.WantError(t, openAndCheck(path), want)
		after, _ := os.ReadFile(path)
		rig.Equal(t, bytes.Equal(before, after), true)
	}
}

func TestDamageIsAnErrorAndNoPanic(t *testing.T) {
	_, whole := written(t)
	page := os.Getpagesize()
	zeroed := bytes.Clone(whole)
	clear(zeroed[2*page:])
	for name, content := range map[string][]byte{
		"flipped bit": bytes.ReplaceAll(whole, []byte("message 150"), []byte("message 151")),
		"truncated":   whole[:len(whole)/2],
		"nearly gone": whole[:100],
		"zeroed":      zeroed,
		"not a tape":  bytes.Repeat([]byte("text\n"), 5000),
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "tape.db")
			rig.Check(t, os.WriteFile(path, content, 0o600))
			rig.WantError(t, openAndCheck(path), "is damaged", "restore a backup")
		})
	}
}

func TestOneProcessAtATime(t *testing.T) {
	path, _ := written(t)
	store, err := tape.Open(path)
	rig.Check(t, err)
	if err := openAndCheck(path); !errors.Is(err, tape.ErrBusy) {
		t.Errorf("a second Open gave %v", err)
	}
	rig.Check(t, store.Close())
	rig.Check(t, openAndCheck(path))
}

func TestUnusablePathIsNotCalledDamage(t *testing.T) {
	rig.WantError(t, openAndCheck(filepath.Join(t.TempDir(), "absent", "tape.db")), "cannot open the tape")
}

func TestOneFlippedBitCostsOneEntry(t *testing.T) {
	path, whole := written(t)
	rig.Check(t, os.WriteFile(path, bytes.ReplaceAll(whole, []byte("message 150"), []byte("message 151")), 0o600))
	store, err := tape.Open(path)
	rig.Check(t, err)
	defer store.Close()
	all, err := store.Read(tape.Query{})
	rig.Check(t, err)
	context, err := tape.Context(store, all[0].Session)
	rig.Check(t, err)
	rig.Equal(t, len(context), len(all))

	var saved bytes.Buffer
	rig.WantError(t, tape.Export(&saved, store, ""), "fails its checksum")
	rig.Equal(t, bytes.Count(saved.Bytes(), []byte("\n")), len(all)-1)
}
