package mcp

import (
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimitsAtTheirEdges(t *testing.T) {
	const answer = `{"jsonrpc":"2.0","id":1}`
	pipe := func(text string) error { return new(child).read(strings.NewReader(text), nil) }
	rig.Edge(t, maxMessage, func(n int) error { _, err := readJSON(strings.NewReader(rig.Padded(answer, n))); return err }, "more than 4 MiB")
	rig.Edge(t, maxMessage, func(n int) error { return pipe(rig.Padded(answer, n-1) + "\n") }, "more than 4 MiB")
	rig.Edge(t, maxJunk, func(n int) error {
		return pipe(strings.Repeat("\n", n%1024) + strings.Repeat(rig.Padded("a log", 1023)+"\n", n/1024))
	}, "not MCP")
	rig.Edge(t, maxSchema, func(n int) error {
		const form = `{"properties":{},"title":"%s","type":"object"}`
		_, err := parameters(fmt.Appendf(nil, form, strings.Repeat("x", n-len(form)+len("%s"))))
		return err
	}, "over 8 KiB")
}
