package tflite

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func readModel(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(rig.Data(t, "wake/models/"+name+".tflite"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func pack(list any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, list) // the tests give it only numbers
	return data
}

func quantized(scale float32, zero int64, shape ...int) tensor {
	return tensor{kind: kindInt8, shape: shape, scales: pack(scale), zeros: pack(zero)}
}

func (t tensor) holding(list any) tensor {
	t.data = pack(list)
	return t
}

// A convolution of random size gives, within its rounding, the sum in real numbers.
func TestFiltersAgreeWithRealArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := func(n int) []int8 {
		list := make([]int8, n)
		for i := range list {
			list[i] = int8(random.Uint32())
		}
		return list
	}
	for trial := range 300 {
		depth, width, length := 1+random.IntN(9), 1+random.IntN(9), 1+random.IntN(5)
		stride, relu, rows := 1+random.IntN(3), random.IntN(2), 1+random.IntN(3)
		code, filters := opConv, width
		if trial%2 == 1 {
			code, filters, width = opDepthwise, 1, depth
		}
		time := length + (rows-1)*stride
		in, weights, biases := numbers(time*depth), numbers(filters*length*depth), make([]int32, width)
		for i := range biases {
			biases[i] = random.Int32N(2000) - 1000
		}
		// A Program gives only one number, so the test stops short of making one.
		c := newCompiler(&layout{graphs: []graph{{
			tensors: []tensor{
				quantized(0.1, -7, 1, time, 1, depth).holding(in),
				quantized(0.01, 0, filters, length, 1, depth).holding(weights),
				tensor{kind: kindInt32, shape: []int{width}}.holding(biases),
				quantized(0.3, 5, 1, rows, 1, width),
			},
			operators: []operator{{code, []int{0, 1, 2}, []int{3}, options{stride: stride, dilation: 1, activation: relu}}},
		}}}, 0)
		if err := c.compileAll(); err != nil {
			t.Fatal(err)
		}
		memory := slices.Clip(c.memory)
		c.steps[0](memory)
		for i, got := range c.values[3].of(memory) {
			row, channel := i/width, i%width
			sum := float64(biases[channel])
			for tap := range length * depth {
				x := float64(in[row*stride*depth+tap]) + 7
				if code == opConv {
					sum += x * float64(weights[channel*length*depth+tap])
				} else if tap%depth == channel {
					sum += x * float64(weights[tap])
				}
			}
			if relu == 1 {
				sum = max(sum, 0)
			}
			if want := min(max(sum*0.1*0.01/0.3+5, -128), 127); math.Abs(float64(int8(got))-want) > 0.51 {
				t.Fatalf("trial %d, %v, element %d: got %d, want %.2f", trial, code, i, int8(got), want)
			}
		}
	}
}

// The graph gives back its previous input, which it keeps as a float.
func TestStateInFloats(t *testing.T) {
	float, name := tensor{kind: kindFloat32, shape: []int{1, 1, 1}}, options{variable: "last"}
	p, err := compile([]graph{{
		inputs: []int{0}, outputs: []int{4},
		tensors: []tensor{quantized(0.5, -128, 1, 1, 1), {}, float, float, quantized(0.25, 3, 1, 1, 1)},
		operators: []operator{
			{code: opCallOnce, options: options{graph: 1}},
			{code: opHandle, outputs: []int{1}, options: name},
			{code: opRead, inputs: []int{1}, outputs: []int{2}},
			{code: opDequantize, inputs: []int{0}, outputs: []int{3}},
			{code: opAssign, inputs: []int{1, 3}},
			{code: opQuantize, inputs: []int{2}, outputs: []int{4}},
		},
	}, {
		tensors:   []tensor{{}, float.holding(float32(-2))},
		operators: []operator{{code: opHandle, outputs: []int{0}, options: name}, {code: opAssign, inputs: []int{0, 1}}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	m := p.NewMachine()
	for range 2 {
		var got []float64
		for _, x := range []float64{1.5, 100, 0} {
			m.Input()[0] = p.Quantize(x)
			got = append(got, m.Run())
		}
		if want := []float64{-2, 1.5, 31}; !slices.Equal(got, want) { // 31 is the top of the output's range
			t.Errorf("got %v, want %v", got, want)
		}
		m.Reset()
	}
}

func (g *graph) first(code opcode) *operator {
	return &g.operators[slices.IndexFunc(g.operators, func(o operator) bool { return o.code == code })]
}

func TestRefusals(t *testing.T) {
	data := readModel(t, "okay_nabu")
	for want, spoil := range map[string]func(*graph){
		"the operator SOFTMAX":      func(g *graph) { g.first(opLogistic).code = 25 },
		"the operator number 999":   func(g *graph) { g.first(opLogistic).code = 999 },
		"its input is float32":      func(g *graph) { g.tensors[g.inputs[0]].kind = kindFloat32 },
		"not one 8-bit probability": func(g *graph) { g.outputs[0] = g.inputs[0] },
		"(CONV_2D): it cannot make": func(g *graph) { g.tensors[g.first(opConv).outputs[0]].shape[3]++ },
		"(SPLIT_V): it cannot make": func(g *graph) { g.tensors[g.first(opSplit).outputs[0]].zeros = pack(int64(1)) },
		"above the limit of 1024":   func(g *graph) { g.tensors[g.inputs[0]].shape = []int{1 << 30, 1 << 30, 1 << 30} },
		"has the scale NaN":         func(g *graph) { g.tensors[g.inputs[0]].scales = pack(float32(math.NaN())) },
		"holds 1 bytes":             func(g *graph) { g.tensors[g.first(opDense).inputs[1]].data = []byte{0} },
		"padding is not supported":  func(g *graph) { g.first(opConv).options.padded = true },
		"activation 4":              func(g *graph) { g.first(opConv).options.activation = 4 },
		"read before it is written": func(g *graph) { g.first(opConv).inputs[0] = g.outputs[0] },
		"lacks an operand":          func(g *graph) { g.first(opSlice).inputs = nil },
		"cannot call graph 0":       func(g *graph) { g.first(opCallOnce).options.graph = 0 },
		"a variable is both":        func(g *graph) { g.tensors[g.first(opRead).outputs[0]].shape[1]++ },
		"operations a run": func(g *graph) {
			g.tensors = append(g.tensors, quantized(1, 0, 1<<16).holding(make([]byte, 1<<16)), tensor{})
			big, handle := len(g.tensors)-2, len(g.tensors)-1
			g.operators = append(g.operators, operator{code: opHandle, outputs: []int{handle}})
			g.operators = append(g.operators, slices.Repeat([]operator{{code: opAssign, inputs: []int{handle, big}}}, 40)...)
		},
	} {
		graphs, err := decode(data)
		if err != nil {
			t.Fatal(err)
		}
		spoil(&graphs[0])
		if _, err := compile(graphs); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// exercise runs whatever compiles, since a run must never panic.
func exercise(t *testing.T, p *Program, err error) (ran bool) {
	t.Helper()
	if err != nil {
		if strings.Contains(err.Error(), "\n") {
			t.Errorf("the error has several lines: %v", err)
		}
		return false
	}
	m := p.NewMachine()
	if len(m.Input()) != p.Rows*p.Columns {
		t.Errorf("the input has %d bytes for %d by %d", len(m.Input()), p.Rows, p.Columns)
	}
	if out := m.Run(); math.IsNaN(out) {
		t.Error("the output is NaN")
	}
	return true
}

func TestTruncatedFilesAreRefused(t *testing.T) {
	data := readModel(t, "okay_nabu")
	for size := 0; size < len(data); size += 1 + min(size, 400) {
		if _, err := Compile(data[:size]); !errors.Is(err, ErrDamaged) {
			t.Fatalf("the first %d bytes gave %v", size, err)
		}
	}
}

func TestCorruptFilesNeverPanic(t *testing.T) {
	const trials = 500
	clean, random, ran := readModel(t, "stop"), rand.New(rand.NewPCG(3, 4)), 0
	for range trials {
		data := slices.Clone(clean)
		for range 1 + random.IntN(8) {
			data[random.IntN(len(data))] = byte(random.Uint32())
		}
		if p, err := Compile(data); exercise(t, p, err) {
			ran++
		}
	}
	if ran == 0 || ran == trials {
		t.Errorf("%d of %d ran: the test should see both outcomes", ran, trials)
	}
}

// Changed bytes seldom leave a readable file, so this changes the graphs themselves.
func TestScrambledGraphsNeverPanic(t *testing.T) {
	data, random := readModel(t, "stop"), rand.New(rand.NewPCG(5, 6))
	odd := func() int {
		return []int{-1, 0, 1, 2, 3, random.IntN(80), math.MaxInt32, math.MinInt32}[random.IntN(8)]
	}
	for range 500 {
		graphs, err := decode(data)
		if err != nil {
			t.Fatal(err)
		}
		g := graphs[0]
		op, one, other := &g.operators[random.IntN(len(g.operators))], &g.tensors[random.IntN(len(g.tensors))], g.tensors[random.IntN(len(g.tensors))]
		switch list := [][]int{op.inputs, op.outputs, one.shape}[random.IntN(3)]; random.IntN(6) {
		case 0:
			op.code = g.operators[random.IntN(len(g.operators))].code
		case 1:
			op.options.axis, op.options.stride, op.options.beginMask = odd(), odd(), odd()
		case 2:
			one.kind, one.shape = other.kind, other.shape
		case 3:
			*one = other
		default:
			if len(list) > 0 {
				list[random.IntN(len(list))] = odd()
			}
		}
		p, err := compile(graphs)
		exercise(t, p, err)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(readModel(f, "stop"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Compile(data)
		exercise(t, p, err)
	})
}
