package rule

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/peep/internal/textfile"
)

// The limits of a rule.
const (
	MaxText    = 8 << 10 // bytes
	maxClauses = 16      // in each of when, if and do
	maxValue   = 1000    // bytes
	maxName    = 80      // bytes
)

// clause is one line of a rule as it was written.
type clause struct {
	head   string // the key that says what kind it is
	values map[string]string
	line   int
}

func (c clause) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", c.line, err)
}

// forms gives the clauses of a section, each as its head and then the other keys that it takes.
func forms(section string) []string {
	switch section {
	case "when":
		return []string{"device what is not above below for", "button is", "at"}
	case "if":
		return []string{"device what is not above below", "time days", "days"}
	}
	return []string{"set room floor to", "say", "notify to", "wait", "ask"}
}

// Clean gives a text as an editor may have saved it, or a web page let it be copied, in plain UTF-8, with plain line ends and spaces.
func Clean(text string) string {
	plain, _ := io.ReadAll(textfile.Reader(strings.NewReader(text))) // what it cannot read, YAML refuses
	return textfile.EmptyBlanks(strings.ReplaceAll(textfile.PlainLines(string(plain)), "\u00a0", " "))
}

// document reads YAML, and so JSON too.
func document(text string) (*yaml.Node, error) {
	if len(text) > MaxText {
		return nil, fmt.Errorf("the rule has %d bytes and the limit is %d: split it in two", len(text), MaxText)
	}
	if strings.HasPrefix(strings.TrimSpace(text), "```") {
		return nil, errors.New("the rule is in a Markdown fence: take out the lines with ```")
	}
	if err := textfile.Check(text); err != nil {
		return nil, err
	}
	var doc, more yaml.Node
	documents := yaml.NewDecoder(strings.NewReader(text))
	if err := documents.Decode(&doc); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: indent with spaces, and put quotes round a text that has any of ,:{}#", textfile.YAMLFault(err, text))
	}
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("a rule is keys and values: give name, when, do, and perhaps if")
	}
	if err := documents.Decode(&more); !errors.Is(err, io.EOF) && (err != nil || more.Content[0].Value != "" || more.Content[0].Content != nil) {
		return nil, errors.New("something follows the rule: give one at a time, with no ---")
	}
	return doc.Content[0], nil
}

// pairs gives a mapping's values by their keys in lower case, less those that are empty.
func pairs(node *yaml.Node) (keys []string, values map[string]*yaml.Node, _ error) {
	values = map[string]*yaml.Node{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := strings.ToLower(strings.TrimSpace(pair[0].Value)), pair[1]
		switch {
		case values[key] != nil:
			return nil, nil, fmt.Errorf("line %d: %.40q is given twice: keep one", pair[0].Line, key)
		case value.ShortTag() == "!!null" && value.Value == "" && node.Style == yaml.FlowStyle:
			// {say: Hello, world} is two keys, and would lose its second half.
			return nil, nil, fmt.Errorf("line %d: %.40q has no value: put quotes round a text that has a comma", pair[0].Line, key)
		case value.ShortTag() != "!!null" && (value.Kind != yaml.ScalarNode || strings.TrimSpace(value.Value) != ""):
			keys, values[key] = append(keys, key), value
		}
	}
	return keys, values, nil
}

// items lets a list of one go without its brackets.
func items(node *yaml.Node) []*yaml.Node {
	switch {
	case node == nil:
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}

func clauses(section string, node *yaml.Node) (list []clause, _ error) {
	for _, item := range items(node) {
		more, err := readClause(section, item)
		if err != nil {
			return nil, err
		}
		if list = append(list, more...); len(list) > maxClauses {
			return nil, fmt.Errorf("line %d: %s has more than %d parts: split the rule in two", item.Line, section, maxClauses)
		}
	}
	return list, nil
}

// readClause gives a clause for each of the things that its head lists.
func readClause(section string, node *yaml.Node) (list []clause, err error) {
	var keys, heads, form []string
	var values map[string]*yaml.Node
	if node.Kind == yaml.MappingNode {
		if keys, values, err = pairs(node); err != nil {
			return nil, err
		}
	}
	for _, f := range forms(section) {
		known := strings.Fields(f)
		heads = append(heads, known[0])
		if form == nil && values[known[0]] != nil {
			form = known
		}
	}
	if form == nil {
		return nil, fmt.Errorf("line %d: each part of %s needs one of the keys %s", node.Line, section, strings.Join(heads, ", "))
	}
	subjects := items(values[form[0]])
	if form[0] == "days" { // any of them will do
		subjects = []*yaml.Node{values["days"]}
	}
	for _, subject := range subjects {
		c := clause{form[0], map[string]string{}, node.Line}
		values[c.head] = subject
		for _, key := range keys {
			if !slices.Contains(form, key) {
				return nil, c.wrap(fmt.Errorf("%.40q does not belong here: this part takes %s, and each other part goes on a line of its own", key, strings.Join(form, ", ")))
			}
			if c.values[key], err = flatten(key, values[key]); err != nil {
				return nil, c.wrap(err)
			}
		}
		list = append(list, c)
	}
	return list, nil
}

// flatten also takes `to: {brightness: 40}` and `days: [sat, sun]`.
func flatten(key string, node *yaml.Node) (string, error) {
	nested := slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return n.Kind != yaml.ScalarNode })
	var parts []string
	switch {
	case node.Kind == yaml.ScalarNode:
		parts = []string{strings.TrimSpace(node.Value)}
	case node.Kind == yaml.MappingNode && key == "to" && !nested:
		for pair := range slices.Chunk(node.Content, 2) {
			parts = append(parts, pair[0].Value+"="+pair[1].Value)
		}
	case node.Kind == yaml.SequenceNode && key == "days" && !nested:
		for _, day := range node.Content {
			parts = append(parts, day.Value)
		}
	}
	text := strings.Join(parts, ", ")
	if text == "" || len(text) > maxValue {
		return "", fmt.Errorf("%s takes one value of at most %d bytes", key, maxValue)
	}
	return text, nil
}
