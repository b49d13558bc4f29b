// Package tool makes an [agent.Tool] from a function of a struct, whose fields
// give the schema. A field is a string, number, bool or list of strings, named
// in lower case, with the optional tags
//
//	help:"what it means"  oneof:"a,b"  need:""
//
// Arguments are read as small models write them: a number in quotes, one string
// for a list, any letter case.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"example.com/peep/agent"
)

// New makes a tool. Make it once: Tools is called at every step of a turn.
func New[A any](name, description string, level agent.Level, run func(context.Context, agent.Call, A) (string, error)) agent.Tool {
	return agent.Tool{
		Name: name, Description: description, Level: level, Parameters: schemaOf(reflect.TypeFor[A]()),
		Run: func(ctx context.Context, call agent.Call) (string, error) {
			args, err := Args[A](call)
			if err != nil {
				return "", err
			}
			return run(ctx, call, args)
		},
	}
}

type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitempty"`
}

func schemaOf(t reflect.Type) json.RawMessage {
	all := schema{Type: "object", Properties: map[string]schema{}}
	for f := range t.Fields() {
		one := schema{Type: typeOf(f.Type), Description: f.Tag.Get("help"), Enum: choices(f)}
		if one.Type == "array" {
			one.Items = &schema{Type: "string"}
		}
		all.Properties[nameOf(f)] = one
		if needed(f) {
			all.Required = append(all.Required, nameOf(f))
		}
	}
	data, _ := json.Marshal(all) // no field of it can fail
	return data
}

func nameOf(f reflect.StructField) string { return strings.ToLower(f.Name) }

func needed(f reflect.StructField) bool {
	_, ok := f.Tag.Lookup("need")
	return ok
}

func choices(f reflect.StructField) []string {
	return strings.FieldsFunc(f.Tag.Get("oneof"), func(r rune) bool { return r == ',' })
}

func typeOf(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return map[reflect.Kind]string{
		reflect.String: "string", reflect.Int: "integer", reflect.Float64: "number", reflect.Bool: "boolean", reflect.Slice: "array",
	}[t.Kind()]
}

// Args reads a call's arguments. Its errors tell the model how to do better.
func Args[A any](call agent.Call) (args A, err error) {
	err = read(call, &args)
	return args, err
}

// read is apart from Args so that its code is not repeated for every tool.
func read(call agent.Call, args any) error {
	var raw map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Args), &raw) != nil {
		return errors.New("the arguments must be a JSON object")
	}
	given := map[string]json.RawMessage{}
	for name, value := range raw {
		if string(value) != "null" && string(value) != `""` {
			if name = strings.ToLower(name); given[name] != nil { // or Risk might read one, and Run the other
				return fmt.Errorf("%.40q is given twice: give it once", name)
			}
			given[name] = value
		}
	}
	var names []string
	var faults error
	for f, v := range reflect.ValueOf(args).Elem().Fields() {
		name := nameOf(f)
		faults = errors.Join(faults, set(v, f, given[name]))
		names = append(names, name)
		delete(given, name)
	}
	if len(given) > 0 {
		return fmt.Errorf("there is no argument %.40q: %s takes %s", slices.Min(slices.Collect(maps.Keys(given))), call.Name, strings.Join(names, ", "))
	}
	return faults
}

func set(v reflect.Value, f reflect.StructField, value json.RawMessage) error {
	if value == nil {
		if needed(f) {
			return fmt.Errorf("%q is missing", nameOf(f))
		}
		return nil
	}
	text := string(value)
	_ = json.Unmarshal(value, &text) // what is no string stays as it was written
	if list := choices(f); len(list) > 0 {
		if text = strings.ToLower(text); !slices.Contains(list, text) {
			return fmt.Errorf("%q must be one of %s", nameOf(f), strings.Join(list, ", "))
		}
	}
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
	case json.Unmarshal([]byte(text), v.Addr().Interface()) == nil:
	case v.Kind() == reflect.Slice && value[0] != '[':
		v.Set(reflect.ValueOf([]string{text}))
	default:
		return fmt.Errorf("%q must be of type %s", nameOf(f), typeOf(f.Type))
	}
	return nil
}
