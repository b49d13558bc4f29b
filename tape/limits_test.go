package tape_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

func TestLimitsOfAnImport(t *testing.T) {
	const form = `{"session":"%s","time":"2030-06-14T12:00:00Z","kind":"message","role":"user","text":"%s"}`
	try := func(line string) error {
		_, _, err := tape.Import(agenttest.Tape(t), strings.NewReader(line))
		return err
	}
	rig.Edge(t, tape.MaxSession, func(n int) error { return try(fmt.Sprintf(form, strings.Repeat("s", n), "a")) }, "line 1", "256")
	rig.Edge(t, 2*tape.MaxEntry, func(n int) error { return try(rig.Padded(fmt.Sprintf(form, "s", "a"), n-1) + "\n") }, "line 1 is longer")
	rig.Edge(t, tape.MaxEntry, func(n int) error {
		return try(fmt.Sprintf(form, "s", strings.Repeat("a", n-len(fmt.Sprintf(form, "s", "")))))
	}, "line 1", "bytes")
	rig.WantError(t, try("\n"+fmt.Sprintf(form, "s", "caf\xe9")), "line 2: it is not UTF-8")
}
