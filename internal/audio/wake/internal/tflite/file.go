package tflite

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// graph is a subgraph as the file gives it, not yet checked.
type graph struct {
	tensors         []tensor
	operators       []operator
	inputs, outputs []int
}

type tensor struct {
	kind   kind
	shape  []int
	data   []byte // of a constant
	scales []byte // float32: one, or one for each channel
	zeros  []byte // int64, likewise
}

// kind is the type of a tensor's elements.
type kind uint8

const (
	kindFloat32 kind = 0
	kindInt32   kind = 2
	kindUint8   kind = 3
	kindInt8    kind = 9
)

type operator struct {
	code            opcode
	inputs, outputs []int
	options         options
}

// options holds what any supported operator can be told.
type options struct {
	activation         int
	padded             bool
	stride, dilation   int // in time
	axis               int
	beginMask, endMask int
	exotic             bool // something is set that no microWakeWord model uses
	graph              int
	variable           string
}

// ErrDamaged is the error for a file that cannot be read at all.
var ErrDamaged = errors.New("the file is cut short or damaged")

// decode reads the graphs of a .tflite file. They point into data. The numbers
// of the fields are those of TensorFlow Lite's schema, version 3.
func decode(data []byte) (graphs []graph, err error) {
	if len(data) < 8 {
		return nil, ErrDamaged
	}
	if string(data[4:8]) != "TFL3" {
		return nil, errors.New("it is not a TensorFlow Lite file")
	}
	// The flatbuffers package has no verifier: a bad offset is an index out of range.
	defer func() {
		switch r := recover().(type) {
		case nil:
		case tooMany:
			graphs, err = nil, r
		default:
			graphs, err = nil, ErrDamaged
		}
	}()
	root := table{flatbuffers.Table{Bytes: slices.Clip(data), Pos: flatbuffers.GetUOffsetT(data)}}
	codes, buffers := root.tables(1, maxItems), root.tables(4, 2*maxItems)
	for _, sub := range root.tables(2, maxGraphs) {
		g := graph{inputs: sub.ints(1), outputs: sub.ints(2)}
		for _, t := range sub.tables(0, maxItems) {
			quant := t.child(4)
			g.tensors = append(g.tensors, tensor{
				kind: kind(t.byte(1)), shape: t.ints(0), data: buffers[t.int(2, 0)].vector(0, 1),
				scales: quant.vector(2, 4), zeros: quant.vector(3, 8),
			})
		}
		for _, o := range sub.tables(3, maxItems) {
			c := codes[o.int(0, 0)]
			code := opcode(max(c.byte(0), c.int(3, 0))) // the first field ran out at 127
			g.operators = append(g.operators, operator{code, o.ints(1), o.ints(2), decodeOptions(code, o.child(4))})
		}
		graphs = append(graphs, g)
	}
	return graphs, nil
}

func decodeOptions(code opcode, t table) options {
	switch code {
	case opConv:
		return options{padded: t.byte(0) == 0, stride: t.int(2, 0), activation: t.byte(3), dilation: t.int(5, 1)}
	case opDepthwise:
		return options{padded: t.byte(0) == 0, stride: t.int(2, 0), activation: t.byte(4), dilation: t.int(6, 1)}
	case opDense:
		return options{activation: t.byte(0), exotic: t.byte(1) != 0}
	case opConcatenation:
		return options{axis: t.int(0, 0), exotic: t.byte(1) != 0}
	case opSlice:
		return options{beginMask: t.int(0, 0), endMask: t.int(1, 0), exotic: t.int(2, 0)|t.int(3, 0)|t.int(4, 0)|t.byte(5) != 0}
	case opCallOnce:
		return options{graph: t.int(0, 0)}
	case opHandle:
		return options{variable: string(atMost(t.vector(0, 1), maxItems)) + "\x00" + string(atMost(t.vector(1, 1), maxItems))}
	}
	return options{}
}

// table is a flatbuffer table. An absent one has no fields.
type table struct{ flatbuffers.Table }

// field is where a field is stored, or 0 if it is absent.
func (t table) field(n int) flatbuffers.UOffsetT {
	if t.Bytes == nil {
		return 0
	}
	if offset := t.Offset(flatbuffers.VOffsetT(4 + 2*n)); offset != 0 {
		return t.Pos + flatbuffers.UOffsetT(offset)
	}
	return 0
}

func (t table) byte(n int) int {
	if at := t.field(n); at != 0 {
		return int(t.GetByte(at))
	}
	return 0
}

func (t table) int(n, absent int) int {
	if at := t.field(n); at != 0 {
		return int(t.GetInt32(at))
	}
	return absent
}

func (t table) child(n int) table {
	if at := t.field(n); at != 0 {
		return t.follow(at)
	}
	return table{}
}

func (t table) follow(at flatbuffers.UOffsetT) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}}
}

// vector is the bytes of a vector whose elements have the given size.
func (t table) vector(n int, size uint64) []byte {
	v := t.child(n)
	if v.Bytes == nil {
		return nil
	}
	return v.Bytes[v.Pos:][4:][:uint64(v.GetUint32(v.Pos))*size]
}

func (t table) ints(n int) []int { return ints(atMost(t.vector(n, 4), 4*maxList)) }

func (t table) tables(n, limit int) []table {
	list := make([]table, len(atMost(t.vector(n, 4), 4*limit))/4)
	for i := range list {
		list[i] = t.follow(t.child(n).Pos + flatbuffers.UOffsetT(4+4*i))
	}
	return list
}

type tooMany struct{}

func (tooMany) Error() string {
	return fmt.Sprintf("it is too large: the limits are %d graphs, each of %d tensors and operators, and %d operands", maxGraphs, maxItems, maxList)
}

// atMost ends the decoding at a long vector. Tables can share one, so that a
// small file could otherwise unfold into gigabytes.
func atMost(vector []byte, size int) []byte {
	if len(vector) > size {
		panic(tooMany{})
	}
	return vector
}

func ints(data []byte) []int {
	list := make([]int, len(data)/4)
	for i := range list {
		list[i] = int(int32(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return list
}

func floatAt(data []byte, i int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
}
