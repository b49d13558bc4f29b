package prompt

import (
	"fmt"
	"io"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/console"
	"example.com/peep/internal/tokens"
	"example.com/peep/tape"
)

// outline is a request, taken apart for a person to read.
type outline struct {
	Session tape.Session `json:"session"`
	Layers  []part       `json:"layers"`
	Bytes   int          `json:"bytes"`
	Tokens  int          `json:"tokens"`
	Context int          `json:"context"`
}

type part struct {
	Name   string `json:"name"`
	Bytes  int    `json:"bytes"`
	Tokens int    `json:"tokens"`
	Text   string `json:"text"`
}

func outlineOf(t *agent.Turn, req agent.Request, context int) outline {
	o := outline{Session: t.Message.Session, Tokens: tokens.Request(req), Context: context}
	rest := req.System
	for _, l := range t.Prompt.System {
		if after, ok := strings.CutPrefix(rest, l.Text); ok {
			o.add(l.Name, l.Text)
			rest = strings.TrimPrefix(after, "\n\n")
		}
	}
	o.add("system", rest) // what a guard has made of it

	var tools, history []string
	for _, tool := range req.Tools {
		tools = append(tools, strings.TrimSpace(fmt.Sprintf("%s: %s %s", tool.Name, tool.Description, tool.Parameters)))
	}
	for _, e := range req.Entries {
		switch {
		case e.Text == "" || e.Kind == tape.Event || e.Kind == tape.Message && e.Failed: // no model sees these
		case e.Kind == tape.Message:
			history = append(history, fmt.Sprintf("%s: %s", e.Role, e.Text))
		default:
			history = append(history, fmt.Sprintf("%s %s: %s", e.Kind, e.Name, e.Text))
		}
	}
	o.add("tools", strings.Join(tools, "\n"))
	o.add("history", strings.Join(history, "\n"))
	o.add("facts", req.Facts)
	return o
}

func (o *outline) add(name, text string) {
	if text != "" {
		o.Layers = append(o.Layers, part{name, len(text), tokens.Text(text), text})
		o.Bytes += len(text)
	}
}

func (o *outline) print(w io.Writer) {
	for _, p := range o.Layers {
		fmt.Fprintf(w, "== %s: %d bytes, about %d tokens\n%s\n\n", p.Name, p.Bytes, p.Tokens, console.Printable(p.Text))
	}
	fmt.Fprintf(w, "== in all, for %s: %d bytes, about %d of %d tokens\n", o.Session, o.Bytes, o.Tokens, o.Context)
}
