package payload

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/textfile"
)

// Config is the text of a peep.yaml. It is read loosely here: only the binary
// that will run on it knows its keys.
type Config []byte

// A Setting is one value, with a key such as "model.fallback.url". A list gives one for each item.
type Setting struct{ Key, Value string }

// Settings lists the values as they are written. A file that is not YAML has none.
func (c Config) Settings() (all []Setting) {
	var walk func(key string, node *yaml.Node)
	walk = func(key string, node *yaml.Node) {
		if node = cmp.Or(node.Alias, node); node.Kind == yaml.ScalarNode && node.ShortTag() != "!!null" {
			all = append(all, Setting{strings.TrimPrefix(key, "."), node.Value})
		}
		for i, child := range node.Content {
			switch {
			case child.Alias != nil && child.Alias.Kind != yaml.ScalarNode: // it was listed at its anchor, and may hold itself
			case node.Kind != yaml.MappingNode:
				walk(key, child)
			case i%2 == 1:
				walk(key+"."+strings.ToLower(node.Content[i-1].Value), child)
			}
		}
	}
	walk("", c.document())
	return all
}

func (c Config) document() *yaml.Node {
	var doc yaml.Node
	_ = yaml.Unmarshal([]byte(textfile.EmptyBlanks(plain(c))), &doc) // the check of the config names the fault
	return &doc
}

// Get gives the values of those keys.
func (c Config) Get(keys ...string) (values []string) {
	for _, s := range c.Settings() {
		if slices.Contains(keys, s.Key) {
			values = append(values, s.Value)
		}
	}
	return values
}

// Board is the name of the profile, or "".
func (c Config) Board() string {
	name := strings.ToLower(cmp.Or(c.Get("board", "board.profile")...))
	if slices.Contains([]string{"off", "none", "false"}, name) {
		return ""
	}
	return name
}

// BootLines are what the board needs in config.txt.
func (c Config) BootLines() ([]string, error) {
	own := c.Get("board.boot")
	for _, line := range own {
		if strings.ContainsAny(line, "\r\n") {
			return nil, fmt.Errorf("board.boot has %.40q, which is more than one line: make it a list", line)
		}
	}
	if c.Board() == "" || len(own) > 0 {
		return own, nil
	}
	p, err := profile.Find(c.Board())
	return p.Boot, err
}

// WithBoard names a profile, unless name is empty. Comments are kept.
func (c Config) WithBoard(name string) Config {
	if name == "" || strings.EqualFold(name, c.Board()) {
		return c
	}
	doc, added := c.document(), Config(wholeLines(plain(c))+"board: "+name+"\n") // which keeps the layout too
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode || entry(doc.Content[0], "board") == nil && added.Board() == name {
		return added
	}
	node := doc.Content[0]
	for _, key := range []string{"board", "profile"} {
		if node.Kind != yaml.MappingNode {
			break
		}
		if entry(node, key) == nil {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{})
		}
		node = entry(node, key)
	}
	node.SetString(name)
	var text bytes.Buffer
	out := yaml.NewEncoder(&text)
	out.SetIndent(2)
	if out.Encode(doc) != nil {
		return c
	}
	return text.Bytes()
}

func entry(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			return mapping.Content[i+1]
		}
	}
	return nil
}
