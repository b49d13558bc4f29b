package jinja

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// What a template may call. Some are Home Assistant's own.
const (
	functions = "int float bool min max iif is_number"
	filters   = functions + " abs round multiply add bitwise_and string lower upper capitalize title trim replace truncate format " +
		"regex_replace regex_findall_index default d is_defined length count first last list join to_json tojson from_json"
	methods = "get keys split strip lower upper capitalize title replace startswith endswith format"
	tests   = "defined undefined none number string boolean mapping true false"
)

// call is one use of a filter, function or method. Its subject is the first argument.
type call struct {
	*run
	args     []any
	keywords []string
	method   bool
}

// arg finds an argument by its place or keyword.
func (c call) arg(i int, keyword string, usual any) any {
	if at := slices.Index(c.keywords, keyword); at >= 0 && keyword != "" {
		return c.args[at]
	}
	if i < len(c.args) && c.keywords[i] == "" {
		return c.args[i]
	}
	return usual
}

func (c call) word(i int) string { return c.text(c.arg(i, "", "")) }

func (c call) test(name string) bool {
	switch v := c.args[0].(type) {
	case undefined:
		return name == "undefined"
	case nil:
		return name == "defined" || name == "none"
	case bool:
		return name == "defined" || name == "boolean" || name == "number" || name == strconv.FormatBool(v)
	case int64, float64:
		return name == "defined" || name == "number"
	case string:
		return name == "defined" || name == "string"
	case map[string]any:
		return name == "defined" || name == "mapping"
	}
	return name == "defined"
}

func (c call) do(name string) any {
	v := c.arg(0, "", undefined{})
	_, missing := v.(undefined)
	switch name {
	case "default", "d":
		if missing || truth(c.arg(2, "boolean", false)) && !truth(v) {
			return c.arg(1, "default_value", "")
		}
		return v
	case "iif":
		if truth(v) {
			return c.arg(1, "if_true", true)
		}
		return c.arg(2, "if_false", false)
	case "to_json", "tojson":
		return c.write(v, true)
	case "length", "count":
		return int64(len(c.items(v)))
	case "first":
		return c.index(c.items(v), int64(0))
	case "last":
		return c.index(c.items(v), int64(-1))
	case "keys": // the dict stands for them, since only it knows that its key "1" is the number too
		if dict, ok := v.(map[string]any); ok {
			return dict
		}
		return c.items(v)
	case "list":
		return c.items(v)
	case "join":
		return c.join(c.items(v), c.word(1))
	case "min", "max":
		return c.extreme(name)
	case "int", "float", "bool", "is_number", "abs", "round", "multiply", "add", "bitwise_and":
		return c.calculate(name, v)
	}
	switch {
	case missing && (c.method || name == "is_defined"):
		fail("a value is undefined")
	case name == "is_defined":
		return v
	case name == "get":
		if v = c.index(v, c.arg(1, "", nil)); v == (undefined{}) {
			return c.arg(2, "", nil)
		}
		return v
	}
	return c.edit(name, c.text(v))
}

func (c call) extreme(name string) any {
	items := c.args
	if len(items) == 1 {
		items = c.items(items[0])
	}
	best := c.index(items, int64(0))
	for _, item := range items {
		if mustNumber(item) > mustNumber(best) == (name == "max") {
			best = item
		}
	}
	return best
}

// calculate fails on what is no number, unless it is given a default, as Home Assistant does.
func (c call) calculate(name string, v any) any {
	if text, ok := v.(string); ok {
		c.spend(len(text))
		v = c.read(name, text)
	}
	n, ok := number(v)
	if name == "is_number" {
		return ok
	}
	if !ok {
		return c.fallback(name)
	}
	switch name {
	case "int":
		return int64(n)
	case "bool":
		return n != 0
	case "abs":
		return arithmetic("*", v, int64(math.Copysign(1, n)))
	case "multiply":
		return arithmetic("*", n, c.arg(1, "", nil))
	case "add":
		return arithmetic("+", n, c.arg(1, "", nil))
	case "bitwise_and":
		return int64(n) & int64(mustNumber(c.arg(1, "", nil)))
	case "round":
		return c.round(n)
	}
	return n
}

// read takes a text for a number, in the ways that a filter allows. It gives nil for any other.
func (c call) read(filter, text string) any {
	switch filter {
	case "int":
		if i, err := strconv.ParseInt(text, int(mustNumber(c.arg(2, "base", 10.0))), 64); err == nil {
			return i
		}
	case "bool":
		switch strings.ToLower(text) {
		case "true", "on", "yes", "enable":
			return true
		case "false", "off", "no", "disable":
			return false
		}
	}
	return numeric(text)
}

// fallback is a filter's default, at the place where Home Assistant takes it.
func (c call) fallback(filter string) any {
	place := 3
	switch filter {
	case "int", "float", "bool":
		place = 1
	case "multiply", "add":
		place = 2
	}
	v := c.arg(place, "default", undefined{})
	if v == (undefined{}) {
		fail("%s got what is no number", filter)
	}
	return v
}

func (c call) round(n float64) any {
	places := min(max(mustNumber(c.arg(1, "precision", 0.0)), 0), 15)
	switch shift := math.Pow(10, places); c.text(c.arg(2, "method", "")) {
	case "floor":
		n = math.Floor(n*shift) / shift
	case "ceil":
		n = math.Ceil(n*shift) / shift
	case "half":
		n = math.RoundToEven(n*2) / 2
	}
	return numeric(strconv.FormatFloat(n, 'f', int(places), 64))
}

func (c call) edit(name, s string) any {
	switch name {
	case "lower":
		return strings.ToLower(s)
	case "upper":
		return strings.ToUpper(s)
	case "capitalize", "title":
		last := ' '
		return strings.Map(func(r rune) rune {
			starts := last == ' '
			if last = 'x'; name == "title" {
				last = r
			}
			if starts {
				return []rune(strings.ToUpper(string(r)))[0]
			}
			return r
		}, strings.ToLower(s))
	case "trim", "strip":
		return strings.Trim(s, c.text(c.arg(1, "", spaces)))
	case "startswith":
		return strings.HasPrefix(s, c.word(1))
	case "endswith":
		return strings.HasSuffix(s, c.word(1))
	case "truncate":
		return c.slice(s, nil, c.arg(1, "length", int64(255)))
	case "replace":
		c.spend(min(strings.Count(s, c.word(1)), mostWork/(len(c.word(2))+1)+1) * len(c.word(2)))
		return strings.ReplaceAll(s, c.word(1), c.word(2))
	case "split":
		return c.split(s)
	case "from_json":
		v, ok := Decode([]byte(s))
		if c.spend(16 * len(s)); !ok {
			fail("from_json got no JSON")
		}
		return v
	case "format":
		if c.method { // {:02x} is %02x
			s = regexp.MustCompile(`\{:?([\d.]*[a-zX]?)\}`).ReplaceAllStringFunc(strings.ReplaceAll(s, "%", "%%"), func(field string) string {
				if field = "%" + strings.Trim(field, "{:}"); field == "%" {
					return "%s"
				}
				return field
			})
		}
		return c.printf(s, c.args[1:])
	case "regex_replace", "regex_findall_index":
		return c.search(name, s)
	}
	return s
}

func (c call) split(s string) (list []any) {
	c.spend(16 * len(s))
	parts := strings.Fields(s)
	if c.word(1) != "" {
		parts = strings.Split(s, c.word(1))
	}
	for _, part := range parts {
		list = append(list, part)
	}
	return list
}

func (c call) search(name, s string) any {
	find, with := c.text(c.arg(1, "find", "")), c.text(c.arg(2, "replace", ""))
	if len(find) > 256 || len(with) > 256 || len(s) > 4096 {
		fail("a pattern or its text is too long")
	}
	c.spend(mostWork/16 + len(s)*len(with))
	pattern, err := regexp.Compile(find)
	if err != nil {
		fail("the pattern %.40q is not supported", find)
	}
	if name == "regex_replace" {
		return pattern.ReplaceAllString(s, regexp.MustCompile(`\\(\d)`).ReplaceAllString(strings.ReplaceAll(with, "$", "$$"), "$${$1}"))
	}
	var found []any
	for _, match := range pattern.FindAllStringSubmatch(s, -1) {
		found = append(found, match[min(1, len(match)-1)])
	}
	return c.index(found, c.arg(2, "index", int64(0)))
}

// printf is Python's % for the usual verbs.
func (r *run) printf(format string, args []any) string {
	var out strings.Builder
	for {
		text, rest, found := strings.Cut(r.text(format), "%")
		if out.WriteString(text); !found {
			return out.String()
		}
		width := len(rest) - len(strings.TrimLeft(rest, digits+".+-"))
		if width == len(rest) || width > 4 || len(args) == 0 && rest[width] != '%' {
			fail("a format does not fit its values")
		}
		r.spend(10000) // as wide as it can be
		switch verb := "%" + rest[:width+1]; rest[width] {
		case '%':
			out.WriteByte('%')
			format = rest[width+1:]
			continue
		case 'd', 'x', 'X':
			fmt.Fprintf(&out, verb, int64(mustNumber(args[0])))
		case 'f':
			fmt.Fprintf(&out, verb, mustNumber(args[0]))
		default:
			out.WriteString(r.text(args[0]))
		}
		format, args = rest[width+1:], args[1:]
	}
}
