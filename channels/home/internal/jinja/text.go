package jinja

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

func (c call) edit(name, s string) any {
	switch name {
	case "lower":
		return strings.ToLower(s)
	case "upper":
		return strings.ToUpper(s)
	case "capitalize":
		return capitalize(s)
	case "title":
		words := strings.Split(s, " ")
		for i, word := range words {
			words[i] = capitalize(word)
		}
		return strings.Join(words, " ")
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
		c.spend(16 * len(s))
		v, ok := Decode([]byte(s))
		if !ok {
			fail("from_json got no JSON")
		}
		return v
	case "format":
		if c.method {
			s = bracesToVerbs(s)
		}
		return c.printf(s, c.args[1:])
	case "regex_replace", "regex_findall_index":
		return c.search(name, s)
	}
	return s
}

func capitalize(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return strings.ToUpper(s[:size]) + strings.ToLower(s[size:])
}

// bracesToVerbs rewrites a format of Python's str.format for its %: {:02x} is %02x.
func bracesToVerbs(format string) string {
	return regexp.MustCompile(`\{:?([\d.]*[a-zX]?)\}`).ReplaceAllStringFunc(strings.ReplaceAll(format, "%", "%%"), func(field string) string {
		return "%" + cmp.Or(strings.Trim(field, "{:}"), "s")
	})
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
		out.WriteString(text)
		if !found {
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
