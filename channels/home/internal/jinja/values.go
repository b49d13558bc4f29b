package jinja

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// undefined is a name or key that does not exist. It is false and writes as nothing, but nothing can be taken from it.
type undefined struct{}

// Decode reads JSON, keeping whole numbers apart as Python does: 1 is not written "1.0".
func Decode(data []byte) (v any, ok bool) {
	in := json.NewDecoder(bytes.NewReader(data))
	in.UseNumber()
	if !json.Valid(data) || in.Decode(&v) != nil {
		return nil, false
	}
	return numbers(v), true
}

func numbers(v any) any {
	switch v := v.(type) {
	case json.Number:
		return numeric(string(v))
	case []any:
		for i := range v {
			v[i] = numbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = numbers(v[key])
		}
	}
	return v
}

// numeric reads an int64 or a float64, or else gives nil.
func numeric(text string) any {
	text = strings.TrimSpace(text)
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return i
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return f
	}
	return nil
}

func lookup(dict map[string]any, key string) any {
	if v, ok := dict[key]; ok {
		return v
	}
	return undefined{}
}

func truth(v any) bool {
	switch v := v.(type) {
	case string:
		return v != ""
	case []any:
		return len(v) > 0
	case map[string]any:
		return len(v) > 0
	}
	n, _ := number(v)
	return n != 0
}

func number(v any) (float64, bool) {
	switch v := v.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func mustNumber(v any) float64 {
	n, ok := number(v)
	if !ok {
		fail("a number is missing")
	}
	return n
}

func (r *run) text(v any) string {
	if s, ok := v.(string); ok {
		r.spend(len(s))
		return s
	}
	return r.write(v, false)
}

// write gives a value as Python's repr does, or as JSON.
func (r *run) write(v any, asJSON bool) (text string) {
	var parts []string
	switch v := v.(type) {
	case undefined:
	case nil, bool:
		i := slices.Index([]any{nil, true, false}, v)
		text = []string{"None", "True", "False"}[i]
		if asJSON {
			text = []string{"null", "true", "false"}[i]
		}
	case int64:
		text = strconv.FormatInt(v, 10)
	case float64:
		if text = strconv.FormatFloat(v, 'f', -1, 64); !strings.Contains(text, ".") {
			text += ".0"
		}
	case string:
		text = "'" + v + "'"
		if asJSON {
			quoted, _ := json.Marshal(v) // a string cannot fail
			text = string(quoted)
		}
	case []any:
		for _, item := range v {
			parts = append(parts, r.write(item, asJSON))
		}
		text = "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, r.write(key, asJSON)+": "+r.write(v[key], asJSON))
		}
		text = "{" + strings.Join(parts, ", ") + "}"
	}
	r.spend(len(text))
	return text
}

func (r *run) equal(a, b any) bool {
	x, ok := number(a)
	if y, both := number(b); ok || both {
		return ok && both && x == y
	}
	return r.write(a, true) == r.write(b, true)
}

// items gives what a loop would go over.
func (r *run) items(v any) (items []any) {
	switch v := v.(type) {
	case []any:
		items = v
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, key)
		}
	case string:
		r.spend(16 * len(v))
		for _, c := range v {
			items = append(items, string(c))
		}
	}
	r.spend(16 * len(items))
	return items
}

func (r *run) index(v, key any) any {
	if dict, ok := v.(map[string]any); ok {
		return lookup(dict, r.text(key))
	}
	if _, missing := v.(undefined); missing {
		fail("%.40q is taken from what is undefined", r.text(key))
	}
	i, whole := key.(int64)
	if !whole {
		return undefined{}
	}
	items := r.items(v)
	if n := int64(len(items)); i >= -n && i < n {
		return items[(i+n)%n]
	}
	return undefined{}
}

func (r *run) slice(v, from, to any) any {
	items := r.items(v)
	bound := func(at any, usual int) int {
		i, given := at.(int64)
		if !given {
			return usual
		} else if i < 0 {
			i += int64(len(items))
		}
		return int(min(max(i, 0), int64(len(items))))
	}
	start := bound(from, 0)
	items = items[start:max(start, bound(to, len(items)))]
	if _, ok := v.(string); ok {
		return r.join(items, "")
	}
	return items
}

func (r *run) join(items []any, joint string) string {
	r.spend(len(items) * len(joint))
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = r.text(item)
	}
	return strings.Join(parts, joint)
}

func (r *run) apply(op string, a, b any) any {
	x, isText := a.(string)
	y, bothText := b.(string)
	bothText = bothText && isText
	switch {
	case op == "[":
		return r.index(a, b)
	case op == "==" || op == "!=":
		return r.equal(a, b) == (op == "==")
	case (op == "in" || op == "not") && bothText:
		return strings.Contains(r.text(y), x) == (op == "in")
	case op == "in" || op == "not":
		if dict, ok := b.(map[string]any); ok {
			_, has := dict[r.text(a)]
			return has == (op == "in")
		}
		return slices.ContainsFunc(r.items(b), func(item any) bool { return r.equal(a, item) }) == (op == "in")
	case op == "~" || op == "+" && bothText:
		return r.text(a) + r.text(b)
	case op == "%" && isText:
		args, ok := b.([]any)
		if !ok {
			args = []any{b}
		}
		return r.printf(x, args)
	case bothText && strings.ContainsAny(op, "<>"):
		return arithmetic(op, int64(strings.Compare(x, y)), int64(0))
	}
	return arithmetic(op, a, b)
}

func arithmetic(op string, a, b any) any {
	x, y := mustNumber(a), mustNumber(b)
	var n float64
	switch op {
	case "<":
		return x < y
	case "<=":
		return x <= y
	case ">":
		return x > y
	case ">=":
		return x >= y
	case "+":
		n = x + y
	case "-":
		n = x - y
	case "*":
		n = x * y
	case "/":
		n = x / y
	case "//":
		n = math.Floor(x / y)
	case "%":
		n = x - y*math.Floor(x/y)
	case "**":
		n = math.Pow(x, y)
	}
	if math.IsNaN(n) || math.IsInf(n, 0) {
		fail("it divides by zero, or overflows")
	}
	_, float := a.(float64)
	if _, other := b.(float64); float || other || op == "/" || n != math.Trunc(n) || math.Abs(n) > 1<<62 {
		return n
	}
	return int64(n)
}
