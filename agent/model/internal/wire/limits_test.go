package wire

import (
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimitsOfAnAnswer(t *testing.T) {
	add := func(delta string) error {
		a := answer{say: func(string) {}, byIndex: map[int]int{}}
		return a.addChunk([]byte(`{"choices":[{"delta":{` + delta + `}}]}`))
	}
	rig.Edge(t, maxAnswer, func(n int) error { return add(`"content":"` + strings.Repeat("x", n) + `"`) }, "limit of 128 KiB")
	rig.Edge(t, maxCalls, func(n int) error {
		var calls []string
		for i := range n {
			calls = append(calls, fmt.Sprintf(`{"index":%d,"id":"c%[1]d","function":{"name":"a"}}`, i))
		}
		return add(`"tool_calls":[` + strings.Join(calls, ",") + `]`)
	}, "64 tool calls")
}
