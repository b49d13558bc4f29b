package slash

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/tool"
)

// callTool runs a tool by its name, past the same guards as a model's call.
func callTool(ctx context.Context, t *agent.Turn, name, text string) error {
	tools, err := t.Tools()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(tools, func(tool agent.Tool) bool { return strings.EqualFold(tool.Name, name) })
	if i < 0 {
		return fmt.Errorf("there is no command /%.40s: /help lists them", name)
	}
	args, err := arguments(tools[i], text)
	if err != nil {
		return err
	}
	results, err := tool.Run(ctx, t, agent.Call{ID: tool.NewID(), Name: tools[i].Name, Args: args})
	if err == nil && results[0].Failed {
		return errors.New(results[0].Text)
	}
	t.Say(results[0].Text)
	return err
}

var pair = lazy.Regexp(`^([\w-]+)=(?:"([^"]*)"|'([^']*)'|(\S*))\s*`)

// arguments takes JSON, or KEY=VALUE pairs, or bare text for the one argument
// that a tool needs or, if it needs none, the one that is text.
func arguments(tool agent.Tool, text string) (string, error) {
	if strings.HasPrefix(text, "{") {
		return text, nil
	}
	var schema struct {
		Required   []string
		Properties map[string]struct{ Type any }
	}
	_ = json.Unmarshal(tool.Parameters, &schema) // with none, every value is text
	args := map[string]any{}
	set := func(key, value string) {
		args[key] = value
		if schema.Properties[key].Type != "string" && json.Valid([]byte(value)) {
			args[key] = json.RawMessage(value)
		}
	}
	for m := pair().FindStringSubmatch(text); m != nil; m = pair().FindStringSubmatch(text) {
		set(m[1], m[2]+m[3]+m[4])
		text = text[len(m[0]):]
	}
	bare := schema.Required
	for key, property := range schema.Properties {
		if len(schema.Required) == 0 && property.Type == "string" {
			bare = append(bare, key)
		}
	}
	switch {
	case text != "" && len(args) == 0 && len(bare) == 1:
		set(bare[0], text)
	case text != "":
		return "", fmt.Errorf(`cannot read %.40q: write /%s KEY=VALUE, with quotes round a value that has spaces`, text, tool.Name)
	}
	data, err := json.Marshal(args)
	return string(data), err
}
