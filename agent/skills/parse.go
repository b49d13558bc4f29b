package skills

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/peep/internal/brief"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/textfile"
)

// document is what a SKILL.md says. On a shelf its name is left to the folder, since
// published skills often disagree with theirs.
type document struct {
	wants       string // the name to install it under
	description string
	always      bool // its body is in the prompt
	unlisted    bool // it is read only when asked for by name
	needs       needs
	garbled     error  // where it is not UTF-8
	body        string // a shelf keeps it only if always is set
}

// split gives the front matter from the file's first line, so that an error's line is right.
func split(text string) (head, body string, ok bool) {
	var end, rules int
	for line := range strings.Lines(text) {
		if strings.TrimRight(line, " \t\n") == "---" {
			if rules++; rules == 2 {
				return text[:end], strings.TrimSpace(text[end+len(line):]), true
			}
		} else if rules == 0 && strings.TrimSpace(line) != "" {
			break
		}
		end += len(line)
	}
	return "", "", false
}

func parse(text string) (doc document, _ error) {
	head, body, ok := split(strings.ToValidUTF8(text, "\uFFFD"))
	if !ok {
		return doc, errors.New("SKILL.md has no front matter: start it with a name and a description between two lines of ---")
	}
	var top map[string]any
	head = textfile.EmptyBlanks(strings.ReplaceAll(head, "\u00A0", " ")) // as pasted from a page
	head = jsonBlock().ReplaceAllStringFunc(head, fromJSON5)
	if err := yaml.Unmarshal([]byte(head), &top); err != nil {
		if yaml.Unmarshal([]byte(bareText().ReplaceAllString(head, "$1 >-\n $2")), &top) != nil {
			return doc, fmt.Errorf("mend the front matter of SKILL.md (%.160s)", brief.Line(textfile.YAMLFault(err, head)))
		}
	}
	description, _ := field(top, "description").(string)
	if doc.description = brief.Line(description); doc.description == "" {
		return doc, errors.New("SKILL.md has no description: add a line that says when to use the skill")
	}
	doc.wants, _ = field(top, "name").(string)
	doc.body, doc.unlisted = body, isSet(field(top, "disable-model-invocation"))

	// Each agent keeps the same keys under its own name: metadata.nanobot,
	// metadata.openclaw, and the names that these had before.
	metadata := object(field(top, "metadata"))
	scopes := []any{top, metadata}
	for _, name := range slices.Sorted(maps.Keys(metadata)) {
		scopes = append(scopes, metadata[name])
	}
	for _, scope := range scopes {
		doc.always = doc.always || isSet(field(scope, "always"))
		doc.needs.add(scope)
	}
	return doc, nil
}

var (
	// bareText is a value that YAML refuses without quotes, and other agents take.
	bareText = lazy.Regexp("(?m)^([\\w-]+:)[ \t]+([^\\s\"'\\[{|>].*:(?: .*)?|[`*@].*)$")
	// jsonBlock is metadata in braces, to the next key.
	jsonBlock = lazy.Regexp(`(?m)^metadata:\s*\{.*(?:\n(?:[^\w\n].*)?$)*`)
	jsonToken = lazy.Regexp(`"(?:\\.|[^"\\\n])*"|'[^'\n]*'|://|//.*|/\*.*?\*/|[:\t]`)
	surrogate = lazy.Regexp(`(?i)\\ud[89a-f][0-9a-f]{2}`)
)

// fromJSON5 mends what YAML's braces lack: comments, tabs, keys with no space
// after them, and emoji escaped as two halves.
func fromJSON5(text string) string {
	return jsonToken().ReplaceAllStringFunc(text, func(token string) string {
		switch {
		case token == ":":
			return ": "
		case token == "\t" || token[0] == '/':
			return " "
		}
		return surrogate().ReplaceAllString(token, "")
	})
}

// object reads a mapping, which may be JSON in a string: the spec allows only
// strings in metadata.
func object(v any) map[string]any {
	m, _ := v.(map[string]any)
	if text, ok := v.(string); ok && strings.HasPrefix(text, "{") {
		_ = yaml.Unmarshal([]byte(fromJSON5(text)), &m) // then it is only a string
	}
	return m
}

func field(v any, key string) any {
	m := object(v)
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if strings.EqualFold(name, key) {
			return m[name]
		}
	}
	return nil
}

// words reads a list of names, or a string of them.
func words(v any) (list []string) {
	switch v := v.(type) {
	case string:
		return strings.Fields(strings.ReplaceAll(v, ",", " "))
	case []any:
		for _, item := range v {
			list = append(list, words(item)...)
		}
	}
	return list
}

func isSet(v any) bool {
	return slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(fmt.Sprint(v)))
}
