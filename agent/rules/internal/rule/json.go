package rule

import (
	"bytes"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"
)

// FromJSON writes the rule in a tool's arguments as a person would, a clause to a line.
func FromJSON(args string) (string, error) {
	root, err := document(args)
	if err != nil {
		return "", err
	}
	_, values, err := pairs(root)
	if err != nil {
		return "", err
	}
	out := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range []string{"name", "when", "if", "do"} {
		value := values[key]
		if value != nil && key != "name" {
			if inner, err := document("list: " + value.Value); value.Kind == yaml.ScalarNode && err == nil {
				value = inner.Content[1] // small models put JSON in a string
			}
			if value = (&yaml.Node{Kind: yaml.SequenceNode, Content: items(value)}); len(value.Content) == 0 {
				continue
			}
		}
		if value != nil {
			out.Content = append(out.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
		}
	}
	unquote(out)
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(out), encoder.Close())
	return text.String(), err
}

// unquote leaves quotes only where YAML needs them, and drops the keys that a model left empty.
func unquote(node *yaml.Node) {
	if node.Kind == yaml.MappingNode {
		var kept []*yaml.Node
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[1].ShortTag() != "!!null" && (pair[1].Value != "" || pair[1].Content != nil) {
				kept = append(kept, pair...)
			}
		}
		node.Content = kept
	}
	if node.Kind == yaml.ScalarNode {
		node.Style = 0
	}
	for _, child := range node.Content {
		unquote(child)
	}
}
