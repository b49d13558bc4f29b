package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const maxSchema = 8 << 10

type members = map[string]json.RawMessage

// parameters passes a schema on, less that for which a provider would refuse the whole request.
func parameters(raw json.RawMessage) (json.RawMessage, error) {
	var schema members
	unreadable := raw != nil && json.Unmarshal(raw, &schema) != nil
	if kind := schema["type"]; unreadable || kind != nil && string(kind) != `"object"` {
		return nil, errors.New("its schema is not that of an object")
	}
	whole := members{"type": encode("object"), "properties": encode(object{})}
	for key, value := range schema {
		if string(value) != "null" {
			whole[key] = value
		}
	}
	flatten(whole)
	if raw = encode(whole); len(raw) > maxSchema {
		return nil, fmt.Errorf("its schema is over %d KiB", maxSchema>>10)
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&tree) == nil && giveItems(tree) {
		raw = encode(tree) // only then, since it loses the order of the properties
	}
	return raw, nil
}

// flatten takes out what OpenAI and Anthropic refuse at the top, and keeps the branches' properties.
func flatten(schema members) {
	forms := map[string][]json.RawMessage{}
	for _, key := range []string{"oneOf", "anyOf", "allOf", "enum", "not"} {
		var branches []struct{ Properties members }
		_ = json.Unmarshal(schema[key], &branches) // a branch of another shape has none
		delete(schema, key)
		for _, branch := range branches {
			for name, form := range branch.Properties {
				forms[name] = append(forms[name], form)
			}
		}
	}
	var properties members
	if len(forms) == 0 || json.Unmarshal(schema["properties"], &properties) != nil {
		return
	}
	for name, list := range forms {
		list = slices.CompactFunc(list, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
		if properties[name] == nil && len(list) == 1 {
			properties[name] = list[0]
		} else if properties[name] == nil {
			properties[name] = encode(object{"anyOf": list})
		}
	}
	schema["properties"] = encode(properties)
}

// giveItems has each array say what it holds, as OpenAI demands.
func giveItems(node any) (changed bool) {
	switch node := node.(type) {
	case []any:
		for _, inner := range node {
			changed = giveItems(inner) || changed
		}
	case object:
		for _, inner := range node {
			changed = giveItems(inner) || changed
		}
		types, _ := node["type"].([]any)
		if node["items"] == nil && (node["type"] == "array" || slices.Contains(types, "array")) {
			node["items"], changed = object{}, true
		}
	}
	return changed
}
