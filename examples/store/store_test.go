package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/agent/plugintest"
	"example.com/peep/tape"
	"example.com/peep/tape/tapetest"
)

func TestConforms(t *testing.T) { tapetest.Run(t, plugin{}.OpenStore) }

func TestPeepUsesIt(t *testing.T) {
	peep := plugintest.Start(t, "", plugin{})
	peep.Ask(agent.Owner, "hello")
	home := peep.Host.Device.Home
	if text, err := os.ReadFile(filepath.Join(home, "tape.jsonl")); !strings.Contains(string(text), "You said: hello") {
		t.Errorf("the file has %q, %v", text, err)
	}
	if _, err := (plugin{}).OpenStore(home); !errors.Is(err, tape.ErrBusy) {
		t.Errorf("a second peep got %v, want ErrBusy", err)
	}
}

func TestACommitThatWasCutShortIsWrittenOver(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "tape.jsonl"), []byte(`{"entries":[{"text":"`+strings.Repeat("a", 200)), 0o600); err != nil {
		t.Fatal(err)
	}
	for i, key := range []string{"one", "two"} {
		s, err := plugin{}.OpenStore(home)
		if err != nil {
			t.Fatal(err)
		}
		err = s.Commit(tape.Batch{Records: []tape.Record{{Space: "p", Key: key, Value: []byte("v")}}})
		records, _ := s.Records("p", "")
		if err := errors.Join(err, s.Close()); err != nil || len(records) != i+1 {
			t.Fatalf("got %v and %v, want %d records", err, records, i+1)
		}
	}
}
