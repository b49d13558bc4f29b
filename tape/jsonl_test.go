package tape_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

func export(t *testing.T, s tape.Store) string {
	var out strings.Builder
	rig.Check(t, tape.Export(&out, s, ""))
	return out.String()
}

func sample(t *testing.T) string {
	store := agenttest.Tape(t)
	commit(t, store, said("a", "café <b>\n厨房"), said("a", "twice"), said("a", "twice"), anchor("b", "summary"), tape.Entry{
		Session: "a", Time: agenttest.Noon(), Kind: tape.ToolCall, Turn: "t", Level: "guest", Name: "clock", Call: "c1", Text: "{}",
		Model: "m", Opaque: json.RawMessage(`{"signature":"x"}`),
	})
	return export(t, store)
}

func TestImportAsPeopleSaveIt(t *testing.T) {
	clean := sample(t)
	for name, text := range map[string]string{
		"clean":            clean,
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"empty lines":      "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
		"no final newline": strings.TrimSpace(clean),
		"capitals":         strings.NewReplacer(`"kind":"message"`, `"Kind":"Message"`, `"user"`, `"USER"`, `"guest"`, `"Guest"`).Replace(clean),
	} {
		t.Run(name, func(t *testing.T) {
			store := agenttest.Tape(t)
			for _, want := range [][2]int{{5, 0}, {0, 5}} { // the second time adds nothing
				added, skipped, err := tape.Import(store, strings.NewReader(text))
				rig.Check(t, err)
				rig.Equal(t, [2]int{added, skipped}, want)
				rig.Equal(t, export(t, store), clean)
			}
		})
	}
}

func TestImportResumesAcrossBatches(t *testing.T) {
	from, to := agenttest.Tape(t), agenttest.Tape(t)
	entries := slices.Repeat([]tape.Entry{said("a", strings.Repeat("x", 20<<10))}, 120)
	commit(t, from, entries...)
	commit(t, to, entries[:7]...)
	added, skipped, err := tape.Import(to, strings.NewReader(export(t, from)))
	rig.Check(t, err)
	rig.Equal(t, [2]int{added, skipped}, [2]int{113, 7})
	rig.Equal(t, export(t, to) == export(t, from), true)
}

func TestBadLineImportsNothing(t *testing.T) {
	clean, store := sample(t), agenttest.Tape(t)
	first, _, _ := strings.Cut(clean, "\n")
	for bad, want := range map[string]string{
		first[:30]:    "unexpected EOF",
		first + first: "more text follows",
		strings.Replace(first, `"text"`, `"txt"`, 1):  `unknown field "txt"`,
		strings.Replace(first, `"user"`, `"boss"`, 1): `the role "boss"`,
		`{"session":"a","kind":"anchor"}`:             `no "time"`,
		strings.Repeat("x", 3<<20):                    "longer than",
	} {
		_, _, err := tape.Import(store, strings.NewReader(clean+bad))
		rig.WantError(t, err, "line 6", want, "nothing was imported")
	}
	rig.Equal(t, export(t, store), "")
}
