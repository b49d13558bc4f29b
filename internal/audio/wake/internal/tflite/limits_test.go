package tflite

import (
	"cmp"
	"testing"

	flatbuffers "github.com/google/flatbuffers/go"

	"example.com/peep/internal/rig"
)

// sized is a file whose one graph has so many tensors and operators, all of them blank.
func sized(tensors, operators int) []byte {
	b := flatbuffers.NewBuilder(0)
	table := func(fields ...flatbuffers.UOffsetT) flatbuffers.UOffsetT {
		b.StartObject(len(fields))
		for i, field := range fields {
			b.PrependUOffsetTSlot(i, field, 0)
		}
		return b.EndObject()
	}
	list := func(n int, of flatbuffers.UOffsetT) flatbuffers.UOffsetT {
		b.StartVector(4, n, 4)
		for range n {
			b.PrependUOffsetT(of)
		}
		return b.EndVector(n)
	}
	blank := table()
	graph := table(list(tensors, blank), 0, 0, list(operators, blank))
	b.FinishWithFileIdentifier(table(0, list(1, blank), list(1, graph), 0, list(1, blank)), []byte("TFL3"))
	return b.FinishedBytes()
}

func TestLimitsAtTheirEdges(t *testing.T) {
	rig.Edge(t, maxItems, func(n int) error { _, err := decode(sized(n, 1)); return err }, "2048 tensors and operators")
	rig.Edge(t, maxItems, func(n int) error { _, err := decode(sized(1, n)); return err }, "2048 tensors and operators")
	rig.Edge(t, maxMemory, func(n int) error {
		var l layout
		_, first := l.reserve(n / 2)
		_, second := l.reserve(n - n/2)
		return cmp.Or(first, second)
	}, "limit of 1024 KiB")
	rig.Edge(t, maxWork, func(n int) error {
		var l layout
		return cmp.Or(l.spend(1000, 1000), l.spend(n-1000*1000, 1))
	}, "limit of 2097152 operations")
}
