package card

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A document is a YAML file that is being added to, with its comments and order kept. Its first fault waits for text.
type document struct {
	name     string
	node     yaml.Node
	root     *yaml.Node
	comments string // of a file that has nothing else, as the system ships it
	err      error
}

func parse(name, text string) *document {
	d := &document{name: name, root: &yaml.Node{Kind: yaml.MappingNode}}
	in := yaml.NewDecoder(strings.NewReader(text))
	switch err := in.Decode(&d.node); {
	case errors.Is(err, io.EOF):
		d.comments = strings.TrimLeft(strings.TrimRight(text, "\n")+"\n", "\n")
	case err != nil:
		d.err = err
	case !errors.Is(in.Decode(new(yaml.Node)), io.EOF):
		d.err = errors.New("it holds more than one document")
	default:
		d.root = d.want(d.node.Content[0], "it", yaml.MappingNode)
	}
	d.node.Kind, d.node.Content = yaml.DocumentNode, []*yaml.Node{d.root}
	return d
}

func (d *document) text() (string, error) {
	var text strings.Builder
	out := yaml.NewEncoder(&text)
	out.SetIndent(2)
	if err := cmp.Or(d.err, out.Encode(&d.node)); err != nil {
		return "", fmt.Errorf("the card's %s cannot be merged (%w): correct it, or write the card again with Imager", d.name, err)
	}
	return d.comments + text.String(), nil
}

// find gives a key's value, or nil. Of two, cloud-init takes the last.
func find(mapping *yaml.Node, key string) (value *yaml.Node) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			value = mapping.Content[i+1]
		}
	}
	return value
}

// want makes an empty node one of that kind.
func (d *document) want(node *yaml.Node, what string, kind yaml.Kind) *yaml.Node {
	if node.IsZero() || node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" {
		node.Kind, node.Tag, node.Value = kind, "", ""
	} else if node.Kind != kind {
		d.err = cmp.Or(d.err, fmt.Errorf("line %d: %s is not a plain list or mapping, as expected", node.Line, what))
		return &yaml.Node{Kind: kind}
	}
	return node
}

func (d *document) put(mapping *yaml.Node, key string, value *yaml.Node) {
	if old := find(mapping, key); old != nil {
		*old = *value
		return
	}
	name := new(yaml.Node)
	name.SetString(key)
	mapping.Content = append(mapping.Content, name, value)
}

// at gives a key's list or mapping, making it if need be.
func (d *document) at(mapping *yaml.Node, key string, kind yaml.Kind) *yaml.Node {
	if find(mapping, key) == nil {
		d.put(mapping, key, new(yaml.Node))
	}
	return d.want(find(mapping, key), key, kind)
}

// add puts an item in a key's list, unless it is there.
func (d *document) add(mapping *yaml.Node, key string, item *yaml.Node) {
	list := d.at(mapping, key, yaml.SequenceNode)
	if !slices.ContainsFunc(list.Content, func(other *yaml.Node) bool { return same(item, other) }) {
		list.Content = append(list.Content, item)
	}
}

func same(a, b *yaml.Node) bool {
	return a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, same)
}

// quoted stays text for cloud-init, whose older YAML reads Norway's NO as false.
func quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
}

func plain(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

// words is a command that needs no shell.
func words(command string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for word := range strings.FieldsSeq(command) {
		list.Content = append(list.Content, quoted(word))
	}
	return list
}
