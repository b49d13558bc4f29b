package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// field is where one key's value goes.
type field struct {
	value reflect.Value
	tag   reflect.StructTag
}

func topFields(top any, sections map[string]any) map[string]field {
	fields := fieldsOf(reflect.ValueOf(top).Elem())
	for name, section := range sections {
		fields[name] = field{value: reflect.ValueOf(section).Elem()}
	}
	return fields
}

func fieldsOf(v reflect.Value) map[string]field {
	fields := map[string]field{}
	for _, f := range reflect.VisibleFields(v.Type()) {
		if f.IsExported() && !f.Anonymous {
			fields[cmp.Or(f.Tag.Get("yaml"), strings.ToLower(f.Name))] = field{v.FieldByIndex(f.Index), f.Tag}
		}
	}
	return fields
}

func decodeKeys(node *yaml.Node, path string, fields map[string]field) error {
	known := slices.Sorted(maps.Keys(fields))
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf(`line %d: %s must hold "key: value" lines, with a space after the colon: the keys are %s`,
			node.Line, cmp.Or(strings.TrimSuffix(path, "."), "the file"), strings.Join(known, ", "))
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		name, line := strings.ToLower(pair[0].Value), pair[0].Line
		f, ok := fields[name]
		if key, _, glued := strings.Cut(name, ":"); glued {
			return fmt.Errorf("line %d: put a space after the colon of %.60q", line, path+key)
		} else if !ok {
			return fmt.Errorf("line %d: %w", line, unknown(path, name, known))
		}
		if first, twice := seen[name]; twice {
			return fmt.Errorf("line %d: %s%s is already set on line %d: keep one", line, path, name, first)
		}
		seen[name] = line
		if err := decode(pair[1], path+name, f); err != nil {
			return err
		}
	}
	return nil
}

// unknown tells a slip of the finger from the section of a plugin that was left out.
func unknown(path, name string, known []string) error {
	near := nearest(name, known)
	if path == "" && levenshtein.ComputeDistance(name[:min(len(name), 60)], near) > len(near)/3 {
		return fmt.Errorf("unknown key %.60q: this build has no plugin that takes such a section: build peep with it, or remove the section (the nearest known key is %q)", name, near)
	}
	return fmt.Errorf("unknown key %.60q: the nearest known key is %q", path+name, path+near)
}

func nearest(name string, known []string) string {
	name = name[:min(len(name), 60)]
	return slices.MinFunc(known, func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
}

// Decode reads a section that was taken as it is, into an `any`, on to the value that v points to.
func Decode(section any, path string, v any) error {
	node, ok := section.(*yaml.Node)
	if !ok {
		return nil // it was not there
	}
	return decode(node, path, field{value: reflect.ValueOf(v).Elem()})
}

func decode(node *yaml.Node, path string, f field) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch v := f.value; {
	case v.Kind() == reflect.Interface: // taken as it is, even if empty
		v.Set(reflect.ValueOf(node))
		return nil
	case isNull(node):
		return nil
	case v.Kind() == reflect.Struct:
		fields := fieldsOf(v)
		for _, main := range fields {
			if _, bare := main.tag.Lookup("bare"); bare && node.Kind == yaml.ScalarNode { // as in "web: off"
				return decode(node, path, main)
			}
		}
		return decodeKeys(node, path+".", fields)
	case v.Kind() == reflect.Slice:
		return decodeList(node, path, f)
	}
	if err := decodeScalar(*node, f); err != nil {
		return fmt.Errorf("line %d: %s: %w", node.Line, path, err)
	}
	return nil
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func decodeList(node *yaml.Node, path string, f field) error {
	items := node.Content
	if _, pairs := f.tag.Lookup("pairs"); pairs && node.Kind == yaml.MappingNode {
		items = nil
		for pair := range slices.Chunk(node.Content, 2) {
			item := *pair[1]
			item.Value, item.Tag = pair[0].Value+"="+item.Value, "!!str"
			items = append(items, &item)
		}
	} else if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node} // a list of one needs no brackets
	}
	f.value.Set(reflect.MakeSlice(f.value.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decode(item, path, field{f.value.Index(i), f.tag}); err != nil {
			return err
		}
	}
	return nil
}

func decodeScalar(node yaml.Node, f field) error {
	if node.Kind != yaml.ScalarNode {
		return errors.New("give one value, not a list or more keys")
	}
	text, err := Expand(node.Value)
	if err != nil {
		return err
	}
	if choices, ok := f.tag.Lookup("oneof"); ok {
		if text = strings.ToLower(text); !slices.Contains(strings.Split(choices, ","), text) {
			return fmt.Errorf("use one of %s", strings.ReplaceAll(choices, ",", ", "))
		}
	}
	if f.value.Kind() == reflect.String {
		f.value.SetString(text)
		return nil
	}
	if !parseInto(f.value, text) {
		return fmt.Errorf("give %s", example(f.value))
	}
	if low, high, ok := strings.Cut(f.tag.Get("range"), ","); ok {
		if n := number(f.value); !(n >= bound(f.value, low) && n <= bound(f.value, high)) { // so that NaN fails
			return fmt.Errorf("give a value from %s to %s", low, high)
		}
	}
	return nil
}

func parseInto(v reflect.Value, text string) bool {
	node := yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(text)}
	if v.CanInt() && node.ShortTag() == "!!float" {
		return false // yaml would read 32.000 as 32
	}
	return node.Decode(v.Addr().Interface()) == nil
}

func bound(like reflect.Value, text string) float64 {
	v := reflect.New(like.Type()).Elem()
	parseInto(v, text)
	return number(v)
}

func number(v reflect.Value) float64 { return v.Convert(reflect.TypeFor[float64]()).Float() }

func example(v reflect.Value) string {
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		return "a duration such as 30s or 5m"
	case v.Kind() == reflect.Bool:
		return "true or false"
	case v.CanFloat():
		return "a number such as 0.5"
	}
	return "a whole number, in digits only"
}
