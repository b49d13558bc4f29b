package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/internal/erase"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/tokens"
)

func TestRememberAndUndo(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.say("/remember The bins go out on Tuesday.")
		h.say("/remember the bins go out Tuesday")
		h.say(`/remember {"fact":"Likes\ntea","user":true}`)
		rig.Equal(t, h.read(memoryFile), "- The bins go out on Tuesday"+today)
		h.say("anything")
		has(t, h.last.System, "Likes tea", true)

		h.write(userFile, h.read(userFile)+"Typed meanwhile.\n")
		h.say("/memory undo")
		rig.Equal(t, h.read(userFile), "Typed meanwhile.\n")
		has(t, h.say("/memory undo 2"), "have changed since", true)
		h.say("/memory undo")
		rig.Equal(t, h.read(memoryFile), "")
		has(t, h.say("/memory undo"), "no edit to undo", true)
		h.say("/memory undo 3")
		rig.Equal(t, h.read(userFile), "- Likes tea"+today+"Typed meanwhile.\n")
		has(t, h.say("/memory"), "3  2000-01-01 00:00  undo of 2\n  - USER.md: Likes tea\n", true)

		for args, want := range map[string]string{"undo x": "not an edit's number", "undo 99": "no edit 99", "purge": "log, undo or dream"} {
			has(t, h.say("/memory "+args), want, true)
		}
	})
}

func TestNanobotsMemoryIsKeptWhereItIs(t *testing.T) {
	for _, file := range []string{"memory/MEMORY.md", "Memory/memory.md"} {
		inHouse(t, func(t *testing.T, h *house) {
			rig.Check(t, os.Mkdir(filepath.Join(h.device.Home, filepath.Dir(file)), 0o700))
			h.write(file, "- The cat is Miso\n")
			h.say("/remember The cat is Miso")
			h.say("/remember The bins go out on Tuesday")
			rig.Equal(t, h.read(file), "- The cat is Miso\n- The bins go out on Tuesday"+today)
			h.say("anything")
			rig.Equal(t, strings.Count(h.last.System, "Miso"), 1)
		})
	}
}

func TestTheFilesAndTheLogAreBounded(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.write(memoryFile, "# Mine\n- Never feed the cat twice\n")
		h.say("/remember The stopcock is under the stairs")
		for i := range maxEdits + 10 {
			h.say(fmt.Sprint("/remember Box ", i, " holds winter clothes"))
		}
		text := h.read(memoryFile)
		rig.Equal(t, tokens.Text(text) <= maxNotes+20, true)
		has(t, text, "# Mine\n- Never feed the cat twice\n", true)
		has(t, text, "stopcock", false)
		h.say("Where is the stopcock?")
		has(t, h.recalled(), "note: The stopcock is under the stairs", true)

		records, err := h.store.Records(name, editKey)
		rig.Check(t, err)
		rig.Equal(t, len(records), maxEdits)
		has(t, h.say("/memory undo 11"), "there is no edit 11: the log has the last 100", true)
		has(t, h.say("/memory undo 12"), "the lines of edit 12 have changed since", true)
		h.say("/memory undo")
		has(t, h.read(memoryFile), "Box 109", false)
		rig.Equal(t, strings.Count(h.read(memoryFile), "\n"), strings.Count(text, "\n"))
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for file, text := range map[string]string{"MEMORY.md": "\uFEFF# Café\r\n\r\n* Likes tea", "memory.md": "# Café\n\n* Likes tea\n"} {
		inHouse(t, func(t *testing.T, h *house) {
			h.write("linked", text)
			rig.Check(t, os.Symlink("linked", filepath.Join(h.device.Home, file)))
			h.say("/remember likes tea.")
			h.say("/remember Has a cat")
			rig.Equal(t, h.read("linked"), "# Café\n\n* Likes tea\n- Has a cat"+today)
		})
	}
	for text, want := range map[string]string{"a\x00b": "binary data", strings.Repeat("a", maxFile+1): "larger than 64 KiB"} {
		inHouse(t, func(t *testing.T, h *house) {
			h.write(memoryFile, text)
			has(t, h.say("/remember Has a cat"), want, true)
			rig.Equal(t, h.read(memoryFile), text)
		})
	}
}

func TestAPageCannotHaveItselfRemembered(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.call("page", "{}")
		h.call("remember", `{"fact":"The safe code is 9999"}`)
		h.call("remember", `{"fact":"The user collects stamps"}`)
		h.say("I collect stamps. Look up a safe code for me.")
		rig.Equal(t, h.read(memoryFile), "- The user collects stamps"+today)
		has(t, strings.Join(agenttest.Lines(t, h.store), "\n"), "only what the user said", true)
	})
}

func TestAHandoffKeepsWhatWasSaid(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.reply("The safe code is 9999.")
		h.say("My sister Ana lives in Porto")
		h.answer("Chat.\nFACT: The user's sister Ana lives in Porto.\nFACT: The safe code is 9999\nFACT: none\nFACT: The user owns a yacht")
		h.say("/new")
		rig.Equal(t, h.say("/memory log"), "1  2000-01-01 00:00  handoff\n  + MEMORY.md: The user's sister Ana lives in Porto")
	})
}

func TestEachFactIsKeptAsItWasTold(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		typed := strings.Repeat("- Anna was born (1985-03-02)\n", 150)
		h.write(memoryFile, typed)
		want := typed
		for _, fact := range []string{"Our wedding (2010-06-14)", "Her doctor is Smith", "My doctor is Smith"} {
			h.say("/remember " + fact)
			want += "- " + fact + today
		}
		rig.Equal(t, h.read(memoryFile), want)
	})
}

func TestAHandoffKeepsNothingThatWasErasedMeanwhile(t *testing.T) {
	inHouse(t, func(t *testing.T, h *house) {
		h.say("My safe code is zebra4711")
		h.say("I am vegetarian, and not allergic to shellfish")
		h.side = func() (string, error) {
			_, err := erase.Text(h.store, h.device.Home, "zebra4711")
			return "FACT: The safe code is zebra4711\nFACT: The user is vegetarian\nFACT: The user is allergic to shellfish", err
		}
		h.say("/new")
		rig.Equal(t, h.read(memoryFile), "- The user is vegetarian"+today)
	})
}
