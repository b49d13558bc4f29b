package memory_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"testing"

	"example.com/peep/agent/handoff"
	"example.com/peep/agent/memory"
	"example.com/peep/agent/trust"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
)

func TestLogUndoAndForget(t *testing.T) {
	model := modeltest.New(t, modeltest.Call("remember", `{"fact":"The alarm word is Zanzibar."}`), modeltest.Say("Zanzibar it is."))
	peep := peeptest.New(t, model.Config(), trust.New, memory.New, handoff.New)
	peep.Do("ask", "The alarm word is Zanzibar")
	rig.Equal(t, strings.HasSuffix(peep.Do("memory", "log"), "remember\n  + MEMORY.md: The alarm word is Zanzibar\n"), true)
	rig.Equal(t, strings.HasSuffix(peep.Do("memory", "undo"), "undo of 1\n  - MEMORY.md: The alarm word is Zanzibar\n"), true)
	peep.Do("memory", "undo", "2")
	_, err := peep.Try("", "memory", "undo", "7")
	rig.WantError(t, err, "no edit 7")

	model.Then(modeltest.Call("forget", `{"text":"zanzibar"}`), modeltest.Say("Done."))
	rig.Equal(t, strings.Contains(peep.Do("ask", "Forget the alarm word"), `erase every mention of "zanzibar"`), true)
	rig.Equal(t, peep.Do("ask", "yes"), "Done.\n")
	requests := model.Requests()
	if result := requests[len(requests)-1].Last(); !strings.HasPrefix(result, "erased ") || strings.Contains(result, "anzibar") {
		t.Errorf("the result is %q", result)
	}
	home := os.DirFS(peep.Home)
	rig.Check(t, fs.WalkDir(home, ".", func(path string, _ fs.DirEntry, err error) error {
		if data, _ := fs.ReadFile(home, path); bytes.Contains(data, []byte("anzibar")) {
			t.Errorf("%s still has the text", path)
		}
		return err
	}))
	rig.Equal(t, strings.Contains(peep.Do("memory", "log", "--json"), `"by":"remember"`), true)

	var sent struct{ Tools []json.RawMessage }
	rig.Check(t, json.Unmarshal(requests[0].Body, &sent))
	var size int
	for _, tool := range sent.Tools {
		if !bytes.Contains(tool, []byte(`"clock"`)) {
			size += len(tool)
		}
	}
	if t.Log(size, "bytes of tools"); size == 0 || size > 750 {
		t.Error("the tools' budget is 750 bytes")
	}
}
