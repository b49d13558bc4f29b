package wyoming

import (
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimitsAtTheirEdges(t *testing.T) {
	read := func(format string, args ...any) error {
		_, err := NewReader(strings.NewReader(fmt.Sprintf(format, args...))).Read()
		return err
	}
	rig.Edge(t, maxJSON, func(n int) error { return read("%s\n", rig.Padded(`{"type":"e"}`, n-1)) }, "over the limit")
	rig.Edge(t, maxJSON, func(n int) error { return read(`{"type":"e","data_length":%d}`+"\n%s", n, rig.Padded("{}", maxJSON)) }, "the limit is")
	rig.Edge(t, maxPayload, func(n int) error { return read(`{"type":"e","payload_length":%d}`+"\n%s", n, make([]byte, maxPayload)) }, "the limit is")
}
