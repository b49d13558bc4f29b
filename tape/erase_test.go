package tape_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

func erase(t *testing.T, f *tape.File, what tape.Erasure) tape.Erased {
	t.Helper()
	count, err := f.Erase(t.Context(), what)
	rig.Check(t, err)
	return count
}

func everything(t *testing.T, s tape.Store) (entries []tape.Entry) {
	t.Helper()
	for e, err := range tape.All(s, "") {
		rig.Check(t, err)
		entries = append(entries, e)
	}
	return entries
}

// inHome opens a tape in a folder that the test can look into.
func inHome(t *testing.T, home string) *tape.File {
	store, err := tape.Open(filepath.Join(home, "tape.db"))
	rig.Check(t, err)
	t.Cleanup(func() {
		_, err := store.Check()
		rig.Check(t, errors.Join(err, store.Close()))
	})
	return store
}

func bytesHave(t *testing.T, home, text string) bool {
	content, err := os.ReadFile(filepath.Join(home, "tape.db"))
	rig.Check(t, err)
	return strings.Contains(strings.ToLower(string(content)), text)
}

func turn(id string, entries ...tape.Entry) []tape.Entry {
	for i := range entries {
		entries[i].Turn = id
	}
	return entries
}

func tooled(kind tape.Kind, text string) tape.Entry {
	return tape.Entry{Session: "a", Time: agenttest.Noon(), Kind: kind, Name: "tool", Call: "c1", Text: text}
}

func TestEraseTakesWholeTurnsAndSentences(t *testing.T) {
	home := t.TempDir()
	store := inHome(t, home)
	thought, last := said("a", "hm"), said("a", "zanzibar, last of all")
	thought.Opaque = json.RawMessage(`{"reasoning":"of ZANZIBAR"}`)
	commit(t, store, turn("1", said("a", "I fly to Zanzibar"), anchor("a", "Has a cat. Flies to Zanzíbar. Likes tea."), said("a", "Enjoy the island"))...)
	commit(t, store, turn("2", said("a", "where?"), tooled(tape.ToolCall, "{}"), tooled(tape.ToolResult, `{"to":"\u005aanzibar"}`))...)
	commit(t, store, turn("3", said("a", "think"), thought)...)
	commit(t, store, append(turn("4", said("a", "this stays")), last)...)
	rig.Check(t, store.Commit(tape.Batch{Records: []tape.Record{
		{Space: "lists", Key: "trips", Value: []byte(`["Oslo","Zanzibar"]`)},
		{Space: "lists", Key: "for zanzibar", Value: []byte(`["hat"]`)},
		{Space: "lists", Key: "shop", Value: []byte(`[ "milk" ]`)},
	}}))

	before, want := export(t, store), tape.Erased{Entries: 8, Summaries: 1, Records: 2}
	rig.Equal(t, erase(t, store, tape.Erasure{Text: "zanzibar", DryRun: true}), want)
	rig.Equal(t, export(t, store), before)
	rig.Equal(t, erase(t, store, tape.Erasure{Text: "zanzibar"}), want)
	rig.Equal(t, bytesHave(t, home, "anzibar"), false)
	rig.Equal(t, agenttest.Lines(t, store), []string{"anchor : Has a cat. Likes tea.", "user: this stays"})
	rig.Equal(t, search(t, store, "tea island", 5), []string{"Has a cat. Likes tea."})
	records, err := store.Records("lists", "")
	rig.Check(t, err)
	rig.Equal(t, records, []tape.Record{
		{Space: "lists", Key: "shop", Value: []byte(`[ "milk" ]`)}, {Space: "lists", Key: "trips", Value: []byte(`["Oslo"]`)},
	})

	commit(t, store, said("a", "next"))
	rig.Equal(t, everything(t, store)[2].ID, 11)
}

func TestEraseClearsFreePagesBehindALink(t *testing.T) {
	home, elsewhere := t.TempDir(), t.TempDir()
	rig.Check(t, os.Symlink(filepath.Join(elsewhere, "tape.db"), filepath.Join(home, "tape.db")))
	store := inHome(t, home)
	for _, value := range [][]byte{[]byte(strings.Repeat("zanzibar ", 5000)), nil} {
		rig.Check(t, store.Commit(tape.Batch{Records: []tape.Record{{Space: "p", Key: "k", Value: value}}}))
	}
	rig.Equal(t, bytesHave(t, elsewhere, "zanzibar"), true)
	rig.Equal(t, erase(t, store, tape.Erasure{Text: "zanzibar"}), tape.Erased{})
	rig.Equal(t, bytesHave(t, elsewhere, "zanzibar"), false)
}

func TestErasedTurnStaysErased(t *testing.T) {
	home := t.TempDir()
	store := inHome(t, home)
	commit(t, store, turn("1", said("a", "forget the trip"), tooled(tape.ToolCall, `{"text":"zanzibar"}`))...)
	erase(t, store, tape.Erasure{Text: "zanzibar"})
	rig.Check(t, store.Commit(tape.Batch{
		Entries: turn("1", tooled(tape.ToolResult, "done"), said("a", "Zanzibar is forgotten")),
		Records: []tape.Record{{Space: "outbox", Key: "1", Value: []byte(`{"text":"Done. Zanzibar is forgotten."}`)}},
	}))
	rig.Equal(t, bytesHave(t, home, "zanzibar"), false)
	commit(t, store, turn("2", said("a", "Zanzibar again"))...)
	rig.Equal(t, agenttest.Lines(t, store), []string{"user: Zanzibar again"})
}

func TestATurnUnderWayCannotBringErasedTextBack(t *testing.T) {
	home := t.TempDir()
	store := inHome(t, home)
	commit(t, store, turn("1", said("a", "I fly to Zanzibar"))...)
	commit(t, store, turn("2", said("a", "sum it up"))...)
	commit(t, store, turn("3", said("b", "where do I fly?"))...)
	erase(t, store, tape.Erasure{Text: "zanzibar"})
	commit(t, store, turn("2", anchor("a", "Flies to Zanzibar. Packs."), said("a", "Done"))...)
	commit(t, store, turn("3", said("b", "To Zanzibar"))...)
	rig.Equal(t, bytesHave(t, home, "zanzibar"), false)
	rig.Equal(t, agenttest.Lines(t, store), []string{"user: sum it up", "user: where do I fly?", "anchor : Packs.", "user: Done"})
}

func TestEraseASession(t *testing.T) {
	store := agenttest.Tape(t)
	commit(t, store, said("mqtt:alice", "one"), anchor("mqtt:alice", "two"), said("b", "three"))
	rig.Check(t, store.Commit(tape.Batch{Records: []tape.Record{
		{Space: "results", Key: "alice/1", Value: []byte(`{"session":"mqtt:alice","peer":"alice","text":"a page"}`)},
		{Space: "results", Key: "2", Value: []byte(`{"session":"b","text":"a page"}`)},
	}}))
	rig.Equal(t, erase(t, store, tape.Erasure{Text: "Alice"}), tape.Erased{Named: 2})
	rig.Equal(t, erase(t, store, tape.Erasure{Session: "mqtt:alice"}), tape.Erased{Entries: 2, Records: 1})
	rig.Equal(t, agenttest.Lines(t, store), []string{"user: three"})
}

func TestEraseThatCannotFinishChangesNothing(t *testing.T) {
	home := t.TempDir()
	store := inHome(t, home)
	commit(t, store, said("a", "zanzibar"))
	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err := store.Erase(stopped, tape.Erasure{Text: "zanzibar"})
	rig.WantError(t, err, "canceled")
	_, err = store.Erase(t.Context(), tape.Erasure{})
	rig.WantError(t, err, "too short")
	rig.Check(t, os.Mkdir(filepath.Join(home, "archive"), 0o700))
	rig.Check(t, os.WriteFile(filepath.Join(home, "archive", "1.jsonl.gz"), []byte("\x1f\x8b"), 0o600))
	_, err = store.Erase(t.Context(), tape.Erasure{Text: "zanzibar"})
	rig.WantError(t, err, "1.jsonl.gz is damaged", "restore or delete it")
	rig.Equal(t, agenttest.Lines(t, store), []string{"user: zanzibar"})
}

// Every other turn comes to have the text in its second commit, at any point of an erasure.
func TestEraseAmongReadersAndWriters(t *testing.T) {
	home := t.TempDir()
	store := inHome(t, home)
	const turns = 40
	writing, done := context.WithCancel(t.Context())
	var all sync.WaitGroup
	until := func(do func() error) {
		all.Go(func() {
			for writing.Err() == nil {
				if err := do(); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	until(func() error { _, err := store.Search("question", 5); return err })
	until(func() error { _, err := store.Erase(t.Context(), tape.Erasure{Text: "zanzibar"}); return err })
	until(func() error {
		if _, err := tape.Open(filepath.Join(home, "tape.db")); !errors.Is(err, tape.ErrBusy) {
			return errors.Join(errors.New("the lock was not held"), err)
		}
		return nil
	})
	var want []string
	for i := range turns {
		commit(t, store, turn(fmt.Sprint(i), said("a", fmt.Sprint("question ", i)))...)
		commit(t, store, turn(fmt.Sprint(i), said("a", []string{"answer", "zanzibar"}[i%2]))...)
		if i%2 == 0 {
			want = append(want, fmt.Sprint("user: question ", i), "user: answer")
		}
	}
	done()
	all.Wait()
	erase(t, store, tape.Erasure{Text: "zanzibar"})
	// A question stays if its answer came after an erasure, and so never landed.
	lines := agenttest.Lines(t, store)
	rig.Equal(t, slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "question") && !slices.Contains(want, line) }), want)
}

// The child commits, erases and archives all at once, and prints each entry that is safe.
func TestKillLosesNothing(t *testing.T) {
	if home := os.Getenv("TAPE_TO_KILL"); home != "" {
		store := inHome(t, home)
		go store.Limit(t.Context(), 256<<10, func(error) {})
		go func() {
			for {
				_, _ = store.Erase(t.Context(), tape.Erasure{Text: "zanzibar"})
			}
		}()
		for i := 0; ; i++ {
			e := said("a", strings.Repeat(".", 4000))
			e.Name = fmt.Sprint(os.Getpid(), "/", i)
			commit(t, store, e, said("a", "zanzibar"))
			fmt.Println(e.Name)
		}
	}
	home, safe := t.TempDir(), map[string]bool{}
	for round := range 6 {
		child := exec.Command(os.Args[0], "-test.run=^TestKillLosesNothing$")
		child.Env = append(os.Environ(), "TAPE_TO_KILL="+home)
		out, err := child.StdoutPipe()
		rig.Check(t, err)
		rig.Check(t, child.Start())
		for lines, n := bufio.NewScanner(out), 0; lines.Scan(); n++ {
			if safe[lines.Text()] = true; n == 10+7*round {
				rig.Check(t, child.Process.Kill())
			}
		}
		rig.WantError(t, child.Wait(), "killed")
		rig.Check(t, openAndCheck(filepath.Join(home, "tape.db")))
	}
	for _, e := range append(everything(t, inHome(t, home)), archived(t, home)...) {
		delete(safe, e.Name)
	}
	rig.Equal(t, safe, nil)
	rig.Equal(t, append(glob(t, home, "*.new"), glob(t, home, "archive/unfinished")...), nil)
}
