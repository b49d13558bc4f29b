package mention

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"
)

// CutJSON cuts the text from every string of a JSON value. What is left empty
// goes from its object or array, since any type can be decoded from absence,
// and few from "". It gives value itself if nothing was cut, and nil if nothing is left.
func (t Text) CutJSON(value []byte) []byte {
	if !t.In(string(value)) {
		return value
	}
	if !json.Valid(value) {
		return nil
	}
	in := json.NewDecoder(bytes.NewReader(value))
	in.UseNumber()
	var tree any
	_ = in.Decode(&tree) // it is valid
	tree, fate := t.prune(tree)
	switch fate {
	case whole:
		return value
	case gone:
		return nil
	}
	value, _ = json.Marshal(tree) // it came from JSON
	return value
}

type fate int

const (
	whole fate = iota
	trimmed
	gone
)

func (t Text) prune(node any) (_ any, f fate) {
	switch node := node.(type) {
	case json.Number:
		if node.String() == t.folded {
			return nil, gone
		}
	case string:
		rest := t.Cut(node)
		if _, err := time.Parse(time.RFC3339, node); rest == node || t.spared[node] || err == nil { // a PIN of 2026 is not every alarm's date
			break
		}
		if strings.TrimSpace(rest) == "" {
			return nil, gone
		}
		return rest, trimmed
	case []any:
		kept := node[:0]
		for _, item := range node {
			item, its := t.prune(item)
			if f = max(f, min(its, trimmed)); its != gone {
				kept = append(kept, item)
			}
		}
		return kept, f
	case map[string]any:
		for key, member := range node {
			var its fate
			if node[key], its = t.prune(member); its == gone || t.Names(key) {
				delete(node, key)
				f = trimmed
			}
			f = max(f, min(its, trimmed))
		}
	}
	return node, f
}
