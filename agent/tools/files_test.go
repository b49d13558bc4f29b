//go:build unix

package tools_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"

	"example.com/peep/agent/tools"
	"example.com/peep/internal/rig"
)

func file(action, path string, more ...string) args {
	a := args{"action": action, "path": path}
	for i := 0; i < len(more); i += 2 {
		a[more[i]] = more[i+1]
	}
	return a
}

func TestFileFromWriteToDelete(t *testing.T) {
	b := newBench(t, tools.Files(), "")
	b.want(args{"action": "list"}, "The folder is empty.")
	b.want(file("write", "notes/café.md", "text", "one\ntwo two"), "Wrote notes/café.md.")
	b.do(file("edit", "notes/café.md", "old", "one", "text", "1"))
	b.do(file("edit", "./notes/café.md", "text", "three"))
	b.fails(file("edit", "notes/café.md", "old", "two", "text", "2"), "2 times")
	b.fails(file("edit", "notes/café.md", "old", "four"), "0 times")
	b.fails(file("write", "notes/café.md"), `"text" is missing`)
	b.do(file("edit", "notes/café.md", "old", "two two\n"))
	rig.Equal(t, b.get("workspace/notes/café.md"), "1\nthree")
	b.want(file("read", "notes/café.md"), "1\nthree")
	b.want(file("list", "."), "notes/")
	b.want(file("list", "notes/"), "café.md (7 bytes)")
	b.fails(file("read", "notes"), "is a folder")
	b.fails(file("write", "notes", "text", "x"), "is a folder")
	b.fails(file("write", "notes/café.md/x", "text", "x"), "not a directory")
	b.fails(file("delete", "notes"), "not empty")
	b.fails(file("delete", "."), "cannot be deleted")
	b.do(file("delete", "notes/café.md"))
	b.do(file("delete", "notes"))
	b.fails(file("read", "notes/café.md"), "there is no notes/café.md")
	rig.Equal(t, b.asked, nil)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	b := newBench(t, tools.Files(), "")
	for _, saved := range []string{"\uFEFFa\r\nb\r\n", "\xff\xfea\x00\r\x00\n\x00b\x00\n\x00"} {
		b.put("workspace/a.txt", saved)
		b.do(file("edit", "a.txt", "old", "a\nb", "text", "c"))
		rig.Equal(t, b.get("workspace/a.txt"), "c\n")
	}
	b.put("workspace/a.png", "\x89PNG\x00")
	b.fails(file("read", "a.png"), "not text")
	b.fails(file("edit", "a.png", "text", "x"), "not text")
}

func TestInstructionsInAnotherLetterCase(t *testing.T) {
	b := newBench(t, tools.Files(), "")
	b.put("heartbeat.md", "- post")
	b.want(file("list", "self"), "heartbeat.md (6 bytes)")
	b.want(file("read", "self/HEARTBEAT.md"), "- post")
	b.do(file("edit", "self/HEARTBEAT.md", "text", "- bins"))
	rig.Equal(t, b.get("heartbeat.md"), "- post\n- bins")

	b.put("peep.yaml", "secret")
	rig.Check(t, os.Symlink("peep.yaml", b.path("soul.md")))
	b.fails(file("read", "self/SOUL.md"), "is a link")
}

func TestNoWayOutOfTheWorkspace(t *testing.T) {
	b := newBench(t, tools.Files(), "")
	b.put("peep.yaml", "secret")
	b.put("workspace/a", "")
	b.put("skills/a", "")
	for link, target := range map[string]string{
		"workspace/up": "..", "workspace/rel": "../peep.yaml", "workspace/abs": b.path("peep.yaml"),
		"skills/up": "..", "skills/rel": "../peep.yaml", "SOUL.md": "peep.yaml",
	} {
		rig.Check(t, os.Symlink(target, b.path(link)))
	}
	for _, path := range []string{
		"../peep.yaml", "a/../../peep.yaml", b.path("peep.yaml"), "up/peep.yaml", "up/new", "rel", "abs", "a\x00", strings.Repeat("a/", 200),
		"self/peep.yaml", "self/tape.db", "self/skills/../peep.yaml", "self/skills/up/peep.yaml", "self/skills/rel", "self/SOUL.md",
	} {
		for _, action := range []string{"read", "write", "edit"} {
			b.fails(file(action, path, "text", "x"))
		}
		b.fails(file("list", path))
		_, _ = b.tryIn("test", file("delete", path)) // a link itself may go
		rig.Equal(t, b.get("peep.yaml"), "secret")
	}
	b.want(file("list", "self"), "SOUL.md (not a plain file)\nskills/")
}

func TestLinkedFoldersAreRefused(t *testing.T) {
	b := newBench(t, tools.Files(), "")
	rig.Check(t, os.Symlink(".", b.path("workspace")))
	rig.Check(t, os.Symlink(".", b.path("skills")))
	b.fails(file("read", "peep.yaml"), "plain folder")
	b.fails(file("read", "self/skills/peep.yaml"), "plain folder")
}

func TestAFIFOHoldsNothingUp(t *testing.T) {
	b := newBench(t, tools.Files(), "")
	b.do(args{"action": "list"})
	rig.Check(t, syscall.Mkfifo(b.path("workspace/pipe"), 0o600))
	for _, action := range []string{"read", "write", "edit"} {
		b.fails(file(action, "pipe", "text", "x"), "not a plain file")
		b.fails(file(action, "pipe/x", "text", "x"), "not a directory")
	}
	b.want(file("list", "pipe"), "pipe (not a plain file)")
}

func TestChangingInstructionsNeedsAYes(t *testing.T) {
	b := newBench(t, tools.Files(), "")
	b.do(file("write", "Self//soul.md", "text", "Be kind.\x1b[2K"))
	b.do(file("edit", "self/SOUL.md", "old", "kind.\x1b[2K", "text", "brief."))
	b.do(file("edit", "x/../self/skills/tea/SKILL.md", "text", "Boil."))
	b.want(file("read", "self/SOUL.md"), "Be brief.")
	rig.Equal(t, b.get("SOUL.md")+b.get("skills/tea/SKILL.md"), "Be brief.Boil.")
	b.do(file("delete", "self/SOUL.md"))
	b.fails(file("write", "self/SOUL.md", "text", strings.Repeat("x", 9<<10)), "8 KiB")
	b.fails(args{"action": "write", "path": "a", "PATH": "self/SOUL.md", "text": "x"}, "given twice")
	rig.Equal(t, b.asked, []string{
		"write self/SOUL.md with this as its whole text:\nBe kind.\\x1b[2K",
		"edit self/SOUL.md, replacing \"kind.\\x1b[2K\" with:\nbrief.",
		"add this to the end of self/skills/tea/SKILL.md:\nBoil.",
		"delete self/SOUL.md",
	})
}

func TestNoSpellingChangesInstructionsWithoutAYes(t *testing.T) {
	b := newBench(t, tools.Files(), "")
	b.refuse = true
	b.put("SOUL.md", "kept")
	b.put("skills/SOUL.md", "kept")
	b.put("workspace/a/b", "")
	rig.Check(t, os.Symlink("../skills", b.path("workspace/link")))
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"self", "self", "SELF", " self", "ſelf", "skills", "Skills", "..", ".", "", "a", "link"}
	for range 150 {
		path := ""
		for range 1 + random.IntN(3) {
			path += parts[random.IntN(len(parts))] + "/"
		}
		path += []string{"SOUL.md", "soul.md ", "SOUL.md/."}[random.IntN(3)]
		_, _ = b.tryIn("test", file([]string{"write", "edit", "delete"}[random.IntN(3)], path, "text", "x"))
		if b.get("SOUL.md")+b.get("skills/SOUL.md") != "keptkept" {
			t.Fatalf("%q changed a file unasked", path)
		}
	}
	if len(b.asked) < 10 {
		t.Errorf("only %d of the spellings reached the instructions", len(b.asked))
	}
}

func TestFileLimits(t *testing.T) {
	b := newBench(t, tools.Files(), "quota: 1")
	b.put("workspace/big", strings.Repeat(strings.Repeat("x", 1023)+"\n", 1023)+"the end\n")
	if text := b.do(file("read", "big")); !strings.HasSuffix(text, "x\n[There is more: read from line 49.]") {
		t.Errorf("it ends in %q", text[len(text)-50:])
	}
	b.want(file("read", "big", "line", "1024"), "the end")
	b.fails(file("read", "big", "line", "1025"), "ends at line 1024")
	more := strings.Repeat("x", 2000)
	b.fails(file("edit", "big", "text", more), "1024 KiB")
	b.fails(file("write", "more", "text", more), "no room", "files.quota")
	b.do(file("write", "big", "text", "small"))
	b.do(file("write", "more", "text", more))
	b.put("workspace/huge", strings.Repeat("x", 1<<20+1))
	b.do(file("delete", "huge"))

	for i := range 1997 {
		b.put(fmt.Sprint("workspace/", i), "")
	}
	b.do(file("write", "last", "text", "x"))
	b.fails(file("write", "one more", "text", "x"), "2000 files")
	if text := b.do(file("list", ".")); !strings.HasSuffix(text, "[and 1800 more]") {
		t.Errorf("it ends in %q", text[len(text)-50:])
	}
}

func TestWriteReplacesWholeAndClearsADraft(t *testing.T) {
	b := newBench(t, tools.Files(), "")
	b.put("workspace/run.sh", "old")
	b.put("workspace/.peep-draft", "left by a power cut")
	rig.Check(t, os.Chmod(b.path("workspace/run.sh"), 0o700))
	rig.Check(t, os.Link(b.path("workspace/run.sh"), b.path("before")))
	b.do(file("write", "run.sh", "text", "newer"))
	rig.Equal(t, b.get("before"), "old") // so it was never written in place
	b.want(file("list", "."), "run.sh (5 bytes)")
	info, err := os.Stat(b.path("workspace/run.sh"))
	rig.Check(t, err)
	rig.Equal(t, info.Mode().Perm(), 0o700)
}
