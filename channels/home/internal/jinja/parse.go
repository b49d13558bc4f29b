package jinja

import (
	"slices"
	"strconv"
	"strings"
)

const (
	spaces = " \t\r\n"
	digits = "0123456789"
)

type parser struct {
	rest, token string
	depth       int
	braces      int // open, so that the }} of a nested dict does not end the tag
}

func (p *parser) nest() (leave func()) {
	if p.depth++; p.depth > 1+mostDepth { // a tag's own expression takes one
		fail("it is nested over %d deep", mostDepth)
	}
	return func() { p.depth-- }
}

func isWord(c byte) bool  { return c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// next reads a token, and returns the one before it.
func (p *parser) next() (last string) {
	s, n := strings.TrimLeft(p.rest, spaces), 1
	switch {
	case s == "":
		fail("a tag is not closed")
	case s[0] == '"' || s[0] == '\'':
		for ; n < len(s) && s[n] != s[0]; n++ {
			if s[n] == '\\' {
				n++
			}
		}
		if n++; n > len(s) {
			fail("a string is not closed")
		}
	case isWord(s[0]):
		for n < len(s) && (isWord(s[n]) || s[n] == '.' && isDigit(s[0]) && p.token != "." && n+1 < len(s) && isDigit(s[n+1])) {
			n++
		}
	case s[0] == '{':
		p.braces++
	case s[0] == '}' && p.braces > 0:
		p.braces--
	default:
		for _, long := range []string{"-}}", "-%}", "}}", "%}", "==", "!=", "<=", ">=", "//", "**"} {
			if n == 1 && strings.HasPrefix(s, long) {
				n = len(long)
			}
		}
	}
	last, p.token, p.rest = p.token, s[:n], s[n:]
	return last
}

func (p *parser) unexpected() { fail("%.20q is out of place", p.token) }

func (p *parser) accept(token string) bool {
	if p.token != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.unexpected()
	}
}

func (p *parser) name() string {
	if !isWord(p.token[0]) {
		p.unexpected()
	}
	return p.next()
}

func (p *parser) expression() expr {
	defer p.nest()()
	value := p.binary(0)
	if !p.accept("if") {
		return value
	}
	condition, otherwise := p.binary(0), constant(undefined{})
	if p.accept("else") {
		otherwise = p.expression()
	}
	return choose(condition, value, otherwise)
}

// levels are the operators, from the loosest.
var levels = [...]string{"or", "and", "== != < > <= >= in not", "+ -", "~", "* / // %", "**"}

const comparing = 2

func (p *parser) binary(level int) expr {
	if level == len(levels) {
		return p.filters(p.signed())
	}
	if level == comparing && p.accept("not") {
		defer p.nest()()
		return negate(p.binary(level))
	}
	value := p.binary(level + 1)
	var last expr // the middle of a < b < c
	for slices.Contains(strings.Fields(levels[level]), p.token) {
		op := p.next()
		if op == "not" {
			p.expect("in")
		}
		right := p.binary(level + 1)
		if last != nil {
			value = operate("and", value, operate(op, last, right))
		} else {
			value = operate(op, value, right)
		}
		if level == comparing {
			last = right
		}
	}
	return value
}

func negate(value expr) expr { return func(r *run) any { return !truth(value(r)) } }

func operate(op string, left, right expr) expr {
	return func(r *run) any {
		r.spend(16)
		a := left(r)
		switch {
		case op != "and" && op != "or":
			return r.apply(op, a, right(r))
		case truth(a) == (op == "or"):
			return a
		}
		return right(r)
	}
}

func (p *parser) signed() expr {
	if p.accept("-") {
		defer p.nest()()
		return operate("-", constant(int64(0)), p.signed())
	}
	p.accept("+")
	value := p.primary()
	for {
		switch {
		case p.accept("."):
			if name := p.name(); p.token == "(" {
				value = p.call("method", methods, name, value)
			} else if i, err := strconv.ParseInt(name, 10, 64); err == nil {
				value = operate("[", value, constant(i))
			} else {
				value = operate("[", value, constant(name))
			}
		case p.accept("["):
			value = p.subscript(value)
		default:
			return value
		}
	}
}

func (p *parser) subscript(value expr) expr {
	from, to := constant(nil), constant(nil)
	if p.token != ":" {
		if from = p.expression(); p.accept("]") {
			return operate("[", value, from)
		}
	}
	p.expect(":")
	if p.token != "]" {
		to = p.expression()
	}
	p.expect("]")
	return func(r *run) any { return r.slice(value(r), from(r), to(r)) }
}

func (p *parser) filters(value expr) expr {
	for {
		switch {
		case p.accept("|"):
			value = p.call("filter", filters, p.name(), value)
		case p.accept("is"):
			not := p.accept("not")
			value = p.call("test", tests, p.name(), value)
			if not {
				value = negate(value)
			}
		default:
			return value
		}
	}
}

// call reads the arguments, if any, of a function whose first is subject.
func (p *parser) call(sort, known, name string, subject expr) expr {
	if !slices.Contains(strings.Fields(known), name) {
		fail("the %s %.20q is not supported", sort, name)
	}
	var args []expr
	var keywords []string
	if subject != nil {
		args, keywords = []expr{subject}, []string{""}
	}
	if p.accept("(") {
		p.list(")", func() {
			keyword := ""
			if rest := strings.TrimLeft(p.rest, spaces); isWord(p.token[0]) && strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "==") {
				keyword = p.next()
				p.next()
			}
			args, keywords = append(args, p.expression()), append(keywords, keyword)
		})
	}
	return func(r *run) any {
		c := call{run: r, keywords: keywords, method: sort == "method"}
		for _, arg := range args {
			c.args = append(c.args, arg(r))
		}
		if sort == "test" {
			return c.test(name)
		}
		return c.do(name)
	}
}

func (p *parser) list(closer string, item func()) {
	for p.token != closer {
		item()
		if !p.accept(",") {
			break
		}
	}
	p.expect(closer)
}

func (p *parser) primary() expr {
	switch token := p.token; {
	case token[0] == '"' || token[0] == '\'':
		p.next()
		return constant(unescape(token[1 : len(token)-1]))
	case isDigit(token[0]):
		n := numeric(token)
		if i, err := strconv.ParseInt(token, 0, 64); err == nil {
			n = i
		} else if n == nil {
			p.unexpected()
		}
		p.next()
		return constant(n)
	case p.accept("("):
		first := p.expression()
		if p.accept(",") {
			return p.items(")", first)
		}
		p.expect(")")
		return first
	case p.accept("["):
		return p.items("]")
	case p.accept("{"):
		return p.dict()
	}
	name := p.name()
	switch name {
	case "true", "True":
		return constant(true)
	case "false", "False":
		return constant(false)
	case "none", "None":
		return constant(nil)
	case "this":
		fail(`"this" is not supported`)
	}
	if p.token == "(" {
		return p.call("function", functions, name, nil)
	}
	return func(r *run) any { return lookup(r.vars, name) }
}

func unescape(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			if at := strings.IndexByte(`nrt\'"`, text[i+1]); at >= 0 {
				c, i = "\n\r\t\\'\""[at], i+1
			}
		}
		out.WriteByte(c)
	}
	return out.String()
}

func (p *parser) items(closer string, items ...expr) expr {
	p.list(closer, func() { items = append(items, p.expression()) })
	return func(r *run) any {
		r.spend(16 * len(items))
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = item(r)
		}
		return list
	}
}

// dict keeps its keys as text, as JSON does.
func (p *parser) dict() expr {
	var pairs [][2]expr
	p.list("}", func() {
		key := p.expression()
		p.expect(":")
		pairs = append(pairs, [2]expr{key, p.expression()})
	})
	return func(r *run) any {
		r.spend(64 * len(pairs))
		dict := make(map[string]any, len(pairs))
		for _, pair := range pairs {
			dict[r.text(pair[0](r))] = pair[1](r)
		}
		return dict
	}
}
