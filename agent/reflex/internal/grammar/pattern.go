package grammar

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	maxNesting  = 12
	maxShuffled = 8
)

type op uint8

const (
	word     op = iota // name
	sequence           // a b
	either             // a | b
	shuffle            // a & b
	rule               // <name>, whose one part is the rule
	filled             // {name}
	fixed              // {name=value}
)

type node struct {
	op          op
	name, value string
	parts       []*node
}

func (n *node) reaches(goal *node, seen map[*node]bool) bool {
	if n.op == rule {
		if n = n.parts[0]; seen[n] {
			return false
		}
		seen[n] = true
	}
	return n == goal || slices.ContainsFunc(n.parts, func(part *node) bool { return part.reaches(goal, seen) })
}

// compiler reads a line at a time, and no further than the line's first error.
// Each `peep ask` runs it over a whole language, so it allocates little.
type compiler struct {
	*Grammar
	schema Schema
	leaves map[string]*node // by word, for lines to share
	stack  []*node          // the parts of the nodes that are open
	words  []Word

	rest  string
	depth int
	err   error
}

var nothing = &node{op: sequence}

func (c *compiler) compile(line string) (*node, error) {
	c.rest, c.err = line, nil
	n := c.choices()
	if c.rest != "" {
		c.fail(fmt.Errorf("a %c closes nothing: remove it", c.rest[0]))
	}
	return n, c.err
}

func (c *compiler) fail(err error) {
	c.rest = ""
	if c.err == nil {
		c.err = err
	}
}

func (c *compiler) skip(mark string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, mark)
	return found
}

func (c *compiler) choices() *node {
	return c.list(either, "|", func() *node {
		n := c.list(shuffle, "&", c.sequence)
		if n.op == shuffle && len(n.parts) > maxShuffled {
			c.fail(fmt.Errorf("& joins at most %d parts", maxShuffled))
		}
		return n
	})
}

func (c *compiler) list(op op, mark string, part func() *node) *node {
	base := len(c.stack)
	for more := true; more; more = c.skip(mark) {
		c.push(part())
	}
	return c.join(op, base)
}

func (c *compiler) push(n *node) { c.stack = append(c.stack, n) }

// join takes the parts from base on off the stack.
func (c *compiler) join(op op, base int) *node {
	parts := c.stack[base:]
	if c.stack = c.stack[:base]; len(parts) == 1 {
		return parts[0]
	}
	return &node{op: op, parts: slices.Clone(parts)}
}

func (c *compiler) sequence() *node {
	base := len(c.stack)
	for c.rest != "" && strings.IndexByte("|&)]>}", c.rest[0]) < 0 {
		switch {
		case c.skip("("):
			c.push(c.group(")"))
		case c.skip("["):
			c.push(&node{op: either, parts: []*node{c.group("]"), nothing}})
		case c.skip("<"):
			c.push(c.rule(c.until(">")))
		case c.skip("{"):
			c.push(c.slot(c.until("}")))
		default:
			c.phrase()
		}
	}
	if len(c.stack) == base {
		c.fail(errors.New("a choice is empty: put [ ] round what may be left out"))
	}
	return c.join(sequence, base)
}

// phrase pushes the words up to the next mark.
func (c *compiler) phrase() {
	end := strings.IndexAny(c.rest, "|&()[]<>{}")
	if end < 0 {
		end = len(c.rest)
	}
	c.words, c.rest = c.appendWords(c.words[:0], c.rest[:end]), c.rest[end:]
	for _, w := range c.words {
		if c.leaves[w.Text] == nil {
			c.leaves[w.Text] = &node{op: word, name: w.Text}
		}
		c.push(c.leaves[w.Text])
	}
}

func (c *compiler) group(closer string) *node {
	if c.depth++; c.depth > maxNesting {
		c.fail(fmt.Errorf("brackets nest at most %d deep: move some to a rule", maxNesting))
	}
	n := c.choices()
	c.depth--
	if !c.skip(closer) {
		c.fail(errors.New("a " + closer + " is missing"))
	}
	return n
}

func (c *compiler) until(closer string) string {
	inside, rest, found := strings.Cut(c.rest, closer)
	c.rest = rest
	if !found {
		c.fail(errors.New("a " + closer + " is missing"))
	}
	return inside
}

func (c *compiler) rule(name string) *node {
	target := c.rules[strings.ToLower(strings.TrimSpace(name))]
	if target == nil {
		c.fail(fmt.Errorf("there is no rule <%.40s>: write one, or check its name", name))
	}
	return &node{op: rule, parts: []*node{target}}
}

func (c *compiler) slot(inside string) *node {
	name, value, valued := strings.Cut(inside, "=")
	n, known := &node{op: filled, name: strings.ToLower(strings.TrimSpace(name))}, c.schema.Filled
	if valued {
		n.op, n.value, known = fixed, strings.ToLower(strings.TrimSpace(value)), c.schema.Fixed
	}
	if !slices.Contains(known, n.name) {
		c.fail(fmt.Errorf("there is no slot {%.40s}: docs/reflexes.md lists them", inside))
	}
	return n
}
