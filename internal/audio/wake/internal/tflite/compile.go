package tflite

import (
	"errors"
	"fmt"
	"slices"
)

// layout is what the graphs of one model share while it is compiled.
type layout struct {
	graphs      []graph
	memory      []byte
	variables   map[string]value
	work        int
	initialised bool
}

// compiler turns one graph into steps.
type compiler struct {
	*layout
	graph
	values  map[int]value  // the tensors that have a place so far
	handles map[int]string // the tensors that name a variable
	steps   []step
}

func newCompiler(l *layout, graph int) *compiler {
	return &compiler{layout: l, graph: l.graphs[graph], values: map[int]value{}, handles: map[int]string{}}
}

// node is an operator with its data checked and placed.
type node struct {
	operator
	in, out []value
}

// rule says how to compile an operator and how many operands it needs. The
// first data inputs come from memory; the rest are handles or constants.
type rule struct {
	compile               func(*compiler, node) error
	inputs, data, outputs int
}

func ruleFor(code opcode) rule {
	switch code {
	case opCallOnce:
		return rule{(*compiler).callOnce, 0, 0, 0}
	case opHandle:
		return rule{(*compiler).handle, 0, 0, 1}
	case opRead:
		return rule{(*compiler).read, 1, 0, 1}
	case opAssign:
		return rule{(*compiler).assign, 2, 0, 0}
	case opReshape:
		return rule{(*compiler).reshape, 1, 1, 1}
	case opConcatenation:
		return rule{(*compiler).concatenate, 1, maxList, 1}
	case opSplit:
		return rule{(*compiler).split, 3, 1, 1}
	case opSlice:
		return rule{(*compiler).slice, 4, 1, 1}
	case opConv:
		return rule{(*compiler).conv, 2, 1, 1}
	case opDepthwise:
		return rule{(*compiler).depthwise, 2, 1, 1}
	case opDense:
		return rule{(*compiler).dense, 2, 1, 1}
	case opLogistic:
		return rule{(*compiler).logistic, 1, 1, 1}
	case opQuantize, opDequantize:
		return rule{(*compiler).convert, 1, 1, 1}
	}
	return rule{}
}

func (c *compiler) compileAll() error {
	for i, op := range c.operators {
		if err := c.compileOne(op); err != nil {
			return fmt.Errorf("operator %d (%s): %w", i, op.code, err)
		}
	}
	return nil
}

func (c *compiler) compileOne(op operator) error {
	rule, n := ruleFor(op.code), node{operator: op}
	if len(op.inputs) < rule.inputs || len(op.outputs) < rule.outputs {
		return errors.New("it lacks an operand")
	}
	if op.options.exotic {
		return errors.New("its options are not supported")
	}
	for _, index := range op.inputs[:min(rule.data, len(op.inputs))] {
		v, err := c.use(index)
		if err != nil {
			return err
		}
		n.in = append(n.in, v)
	}
	if op.code != opHandle { // whose output is a name, and takes no memory
		for _, index := range op.outputs {
			v, err := c.define(index)
			if err != nil {
				return err
			}
			n.out = append(n.out, v)
		}
	}
	return rule.compile(c, n)
}

// misfit is the error for operands that do not go together.
func (n node) misfit() error { return fmt.Errorf("it cannot make %v from %v", n.out, n.in) }

func (c *compiler) lookUp(index int) (value, error) {
	if index < 0 || index >= len(c.tensors) {
		return value{}, fmt.Errorf("there is no tensor %d", index)
	}
	return check(c.tensors[index])
}

// define gives a tensor a place of its own.
func (c *compiler) define(index int) (value, error) {
	if _, ok := c.values[index]; ok {
		return value{}, fmt.Errorf("tensor %d is written twice", index)
	}
	v, err := c.lookUp(index)
	if err != nil {
		return v, err
	}
	v.place, err = c.reserve(v.size)
	c.values[index] = v
	return v, err
}

// use finds a tensor that an earlier operator wrote, or puts a constant in memory.
func (c *compiler) use(index int) (value, error) {
	if v, ok := c.values[index]; ok {
		return v, nil
	}
	v, err := c.define(index)
	if err != nil {
		return v, err
	}
	if copy(v.of(c.memory), v.data) == 0 {
		return v, fmt.Errorf("tensor %d is read before it is written", index)
	}
	return v, nil
}

// constant is a tensor whose content is in the file.
func (c *compiler) constant(index int, k kind) (value, error) {
	v, err := c.lookUp(index)
	if err == nil && (v.kind != k || len(v.data) == 0) {
		err = fmt.Errorf("tensor %d is not a constant of %v", index, k)
	}
	return v, err
}

// list is a constant of so many int32s.
func (c *compiler) list(index, length int) ([]int, error) {
	v, err := c.constant(index, kindInt32)
	if err != nil {
		return nil, err
	}
	if v.size != 4*length {
		return nil, fmt.Errorf("tensor %d has %d numbers, not %d", index, v.size/4, length)
	}
	return ints(v.data), nil
}

func (l *layout) reserve(size int) (place, error) {
	p := place{len(l.memory), size}
	if p.at+size > maxMemory {
		return p, fmt.Errorf("the tensors are above the limit of %d KiB", maxMemory>>10)
	}
	l.memory = append(l.memory, make([]byte, size)...)
	return p, nil
}

// spend counts a piece of work that is done so many times in each run.
func (l *layout) spend(work, times int) error {
	if work > (maxWork-l.work)/times {
		return fmt.Errorf("the model is above the limit of %d operations a run", maxWork)
	}
	l.work += work * times
	return nil
}

// callOnce runs the graph that fills the variables, now.
func (c *compiler) callOnce(n node) error {
	if c.initialised || n.options.graph < 1 || n.options.graph >= len(c.graphs) {
		return fmt.Errorf("it cannot call graph %d", n.options.graph)
	}
	c.initialised = true
	once := newCompiler(c.layout, n.options.graph)
	if err := once.compileAll(); err != nil {
		return err
	}
	for _, step := range once.steps {
		step(c.memory)
	}
	return nil
}

func (c *compiler) handle(n node) error {
	c.handles[n.outputs[0]] = n.options.variable
	return nil
}

func (c *compiler) read(n node) error {
	variable, err := c.variable(n.inputs[0], n.out[0])
	if err != nil {
		return err
	}
	return c.move(n.out[0].whole(), variable.whole())
}

func (c *compiler) assign(n node) error {
	v, err := c.use(n.inputs[1])
	if err != nil {
		return err
	}
	variable, err := c.variable(n.inputs[0], v)
	if err != nil {
		return err
	}
	return c.move(variable.whole(), v.whole())
}

// variable is the one that a handle names. It takes its form from its first use.
func (c *compiler) variable(handle int, form value) (v value, err error) {
	name, ok := c.handles[handle]
	if !ok {
		return v, fmt.Errorf("tensor %d names no variable", handle)
	}
	if v, ok = c.variables[name]; !ok {
		v = form
		v.place, err = c.reserve(form.size)
		c.variables[name] = v
	}
	if v.kind != form.kind || !slices.Equal(v.shape, form.shape) {
		return v, fmt.Errorf("a variable is both %v and %v", v, form)
	}
	return v, err
}
