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

// compiler reads one line. After its first error it reads no more.
type compiler struct {
	*Grammar
	schema Schema
	rest   string
	depth  int
	err    error
}

func (g *Grammar) compile(schema Schema, line string) (*node, error) {
	c := compiler{Grammar: g, schema: schema, rest: line}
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
	parts := []*node{part()}
	for c.skip(mark) {
		parts = append(parts, part())
	}
	return join(op, parts)
}

func join(op op, parts []*node) *node {
	if len(parts) == 1 {
		return parts[0]
	}
	return &node{op: op, parts: parts}
}

func (c *compiler) sequence() *node {
	var parts []*node
	for c.rest != "" && !strings.ContainsAny(c.rest[:1], "|&)]>}") {
		switch {
		case c.skip("("):
			parts = append(parts, c.group(")"))
		case c.skip("["):
			parts = append(parts, &node{op: either, parts: []*node{c.group("]"), {op: sequence}}})
		case c.skip("<"):
			parts = append(parts, c.rule(c.until(">")))
		case c.skip("{"):
			parts = append(parts, c.slot(c.until("}")))
		default:
			end := strings.IndexAny(c.rest, "|&()[]<>{}")
			if end < 0 {
				end = len(c.rest)
			}
			for _, w := range c.Words(c.rest[:end]) {
				parts = append(parts, &node{op: word, name: w.Text})
			}
			c.rest = c.rest[end:]
		}
	}
	if parts == nil {
		c.fail(errors.New("a choice is empty: put [ ] round what may be left out"))
	}
	return join(sequence, parts)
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
