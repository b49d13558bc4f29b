// Package tflite runs the streaming int8 networks of microWakeWord from their
// .tflite files, with the arithmetic of TensorFlow Lite's reference kernels.
//
// [Compile] checks every index, shape and scale and makes a [Program]: a flat
// list of steps over one block of memory, none of which can fail. A Program
// never changes and may be shared. A [Machine] is the memory of one stream.
package tflite

import (
	"errors"
	"fmt"
	"slices"
)

// The limits on a model. The published ones use a tenth of each at most.
const (
	maxGraphs = 32
	maxItems  = 2048    // tensors, or operators, in a graph
	maxList   = 64      // operands of an operator
	maxMemory = 1 << 20 // bytes of tensors in a Machine
	maxWork   = 1 << 21 // multiplications and bytes moved in one run
)

// Program is a network that takes rows of int8 features and gives one number.
type Program struct {
	Rows, Columns int // of the input

	in, out value
	steps   []step
	fresh   []byte // the memory before the first run
}

// step is one operator, bound to its places in memory.
type step func(memory []byte)

// Compile reads a .tflite file. The Program may keep parts of data.
func Compile(data []byte) (*Program, error) {
	graphs, err := decode(data)
	if err != nil {
		return nil, err
	}
	return compile(graphs)
}

func compile(graphs []graph) (*Program, error) {
	if len(graphs) == 0 || len(graphs[0].inputs) != 1 || len(graphs[0].outputs) != 1 {
		return nil, errors.New("it does not have one input and one output")
	}
	for _, g := range graphs {
		for _, op := range g.operators {
			if ruleFor(op.code).compile == nil {
				return nil, fmt.Errorf("it uses the operator %s, which peep cannot run", op.code)
			}
		}
	}
	c := newCompiler(&layout{graphs: graphs, variables: map[string]value{}}, 0)
	in, err := c.define(c.inputs[0])
	if err != nil {
		return nil, fmt.Errorf("its input: %w", err)
	}
	if in.kind != kindInt8 || len(in.shape) != 3 || in.shape[0] != 1 {
		return nil, fmt.Errorf("its input is %v, not int8 [1 frames features]", in)
	}
	if err := c.compileAll(); err != nil {
		return nil, err
	}
	out, ok := c.values[c.outputs[0]]
	if !ok || out.size != 1 {
		return nil, errors.New("its output is not one 8-bit probability")
	}
	return &Program{in.shape[1], in.shape[2], in, out, c.steps, c.memory}, nil
}

// Quantize is the byte that stands for x in the input.
func (p *Program) Quantize(x float64) byte { return p.in.quantize(x) }

// Machine runs a Program and keeps its state from one run to the next.
type Machine struct {
	program *Program
	memory  []byte
}

// NewMachine is a Machine in the state that the model starts from.
func (p *Program) NewMachine() *Machine { return &Machine{p, slices.Clone(p.fresh)} }

// Reset goes back to the state that the model starts from.
func (m *Machine) Reset() { copy(m.memory, m.program.fresh) }

// Input is where the caller puts the quantized rows before each run.
func (m *Machine) Input() []byte { return m.program.in.of(m.memory) }

// Run runs the network once and returns its output.
func (m *Machine) Run() float64 {
	for _, step := range m.program.steps {
		step(m.memory)
	}
	return m.program.out.real(m.memory[m.program.out.at])
}
