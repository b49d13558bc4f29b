// Package jinja runs the part of Jinja that devices' discovery messages use:
// expressions, if and set, and the usual filters, tests and methods. It has no
// loops, and bounds each run's steps and memory, since templates come from strangers.
//
// Values are nil, bool, int64, float64, string, []any and map[string]any, and are written as Python would.
package jinja

import (
	"fmt"
	"strings"
)

const (
	mostSource = 8 << 10 // bytes
	mostDepth  = 100     // of nesting, where each elif is inside the one before
	mostWork   = 4 << 20 // steps and bytes, in one run
)

// Template is ready to run, from any goroutine.
type Template struct{ body expr }

// expr is a piece of a template, compiled.
type expr func(*run) any

type run struct {
	vars map[string]any
	out  strings.Builder
	work int
}

// fault is how a parse or a run gives up, from however deep.
type fault struct{ error }

func fail(format string, args ...any) { panic(fault{fmt.Errorf(format, args...)}) }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case fault:
		*err = r.error
	default:
		panic(r)
	}
}

func (r *run) spend(work int) {
	if r.work += work + 1; r.work > mostWork {
		fail("it takes too long: over %d steps and bytes", mostWork)
	}
}

// Parse refuses whatever it could not run, so that a fault is known before a device's first report.
func Parse(source string) (_ *Template, err error) {
	defer catch(&err)
	if len(source) > mostSource {
		fail("it has over %d bytes", mostSource)
	}
	p := &parser{rest: source}
	body, end := p.block()
	if end != "" {
		fail("%q has no if", end)
	}
	return &Template{body}, nil
}

// Render runs the template, which may add to vars. Like Home Assistant, it trims the result.
func (t *Template) Render(vars map[string]any) (text string, err error) {
	defer catch(&err)
	r := &run{vars: vars}
	t.body(r)
	return strings.TrimSpace(r.out.String()), nil
}

// block reads up to the end, or up to a tag that closes it, whose word it returns.
func (p *parser) block() (body expr, end string) {
	var parts []expr
	for p.rest != "" && end == "" {
		text, opener := p.text()
		if text != "" {
			parts = append(parts, func(r *run) any { r.out.WriteString(text); return nil })
		}
		switch opener {
		case "{#":
			_, p.rest, _ = strings.Cut(p.rest, "#}")
		case "{{":
			p.next()
			value := p.expression()
			p.close("}}")
			parts = append(parts, func(r *run) any { r.out.WriteString(r.text(value(r))); return nil })
		case "{%":
			p.next()
			switch word := p.name(); word {
			case "if":
				parts = append(parts, p.branch())
			case "set":
				parts = append(parts, p.assignment())
			case "elif", "else", "endif":
				end = word
			default:
				fail("the tag %.20q is not supported", word)
			}
		}
	}
	return func(r *run) any {
		for _, part := range parts {
			part(r)
		}
		return nil
	}, end
}

// text reads up to the next tag, and past its opening.
func (p *parser) text() (text, opener string) {
	for i := range len(p.rest) - 1 {
		if p.rest[i] == '{' && strings.IndexByte("{%#", p.rest[i+1]) >= 0 {
			text, opener, p.rest = p.rest[:i], p.rest[i:i+2], p.rest[i+2:]
			if rest, tight := strings.CutPrefix(p.rest, "-"); tight {
				text, p.rest = strings.TrimRight(text, spaces), rest
			}
			return text, opener
		}
	}
	text, p.rest = p.rest, ""
	return text, ""
}

func (p *parser) close(closer string) {
	if p.token == "-"+closer {
		p.rest = strings.TrimLeft(p.rest, spaces)
	} else if p.token != closer {
		p.unexpected()
	}
}

func (p *parser) branch() expr {
	defer p.nest()()
	condition := p.expression()
	p.close("%}")
	then, end := p.block()
	otherwise := constant(nil)
	switch end {
	case "elif":
		return choose(condition, then, p.branch())
	case "else":
		p.close("%}")
		otherwise, end = p.block()
	}
	if end != "endif" {
		fail("an if has no endif")
	}
	p.close("%}")
	return choose(condition, then, otherwise)
}

func choose(condition, then, otherwise expr) expr {
	return func(r *run) any {
		if truth(condition(r)) {
			return then(r)
		}
		return otherwise(r)
	}
}

func (p *parser) assignment() expr {
	name := p.name()
	p.expect("=")
	value := p.expression()
	p.close("%}")
	return func(r *run) any { r.vars[name] = value(r); return nil }
}

func constant(v any) expr { return func(*run) any { return v } }
