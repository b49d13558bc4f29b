package jinja

import (
	"slices"
	"strconv"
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
		if larger := mustNumber(item) > mustNumber(best); larger == (name == "max") {
			best = item
		}
	}
	return best
}
