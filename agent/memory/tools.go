package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/erase"
	"example.com/peep/internal/erase/mention"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

const (
	searchRoom    = 1200 // tokens
	countPatience = 3 * time.Second
)

type (
	searchArgs struct {
		Words string `need:""`
	}
	rememberArgs struct {
		Fact string `need:""`
		User bool   `help:"it is about the user"`
	}
	forgetArgs struct {
		Text string `need:""`
	}
)

func (p *plugin) Tools() []agent.Tool { return p.tools }

func (p *plugin) makeTools() []agent.Tool {
	forget := tool.New("forget", "Erase every mention of an exact text for good.", agent.Household, p.forget)
	forget.Risk = p.loss
	return []agent.Tool{
		tool.New("search_memory", "Search all past conversations.", agent.Household, p.search),
		tool.New("remember", "Keep a lasting fact that the user told you.", agent.Household, p.remember),
		forget,
	}
}

func (p *plugin) search(_ context.Context, call agent.Call, args searchArgs) (string, error) {
	s := search{host: p.host, query: args.Words, request: call.From.Text, known: func(tape.Entry) bool { return false }, shown: map[tape.ID]bool{}}
	text, err := s.run(searchRoom)
	return cmp.Or(text, "Nothing was found."), err
}

func (p *plugin) remember(_ context.Context, _ agent.Call, args rememberArgs) (string, error) {
	if len(args.Fact) > maxFact || len(allWords(args.Fact)) == 0 {
		return "", fmt.Errorf("a fact is a sentence of at most %d bytes: give one at a time", maxFact)
	}
	c := change{File: memoryFile, New: p.line(args.Fact)}
	if args.User {
		c.File = userFile
	}
	_, err := p.notes.apply(edit{By: "remember", Changes: []change{c}})
	return "Remembered.", err
}

// BeforeTool keeps a page that was just read, or a job's text, from writing itself into every later prompt.
func (p *plugin) BeforeTool(_ context.Context, t *agent.Turn, call *agent.Call) error {
	if call.Name != "remember" {
		return nil
	}
	foreign := func(e tape.Entry) bool { return e.Kind == tape.ToolResult && e.Name != call.Name }
	if t.Message.Origin == "" && !slices.ContainsFunc(t.Entries(), foreign) {
		return nil
	}
	args, err := tool.Args[rememberArgs](*call)
	if err == nil && !borneOut(args.Fact, peoplesWords(slices.Concat(t.Prompt.History, t.Entries())), "") {
		return errors.New("only what the user said can be remembered: use their own words")
	}
	return err
}

// loss says what forgetting would take, if that can be counted while someone waits.
func (p *plugin) loss(call agent.Call) string {
	args, _ := tool.Args[forgetArgs](call)
	if _, err := mention.Of(args.Text); err != nil {
		return "" // nothing to ask: it will be refused
	}
	risk := fmt.Sprintf("erase every mention of %q for good", args.Text)
	ctx, cancel := context.WithTimeout(context.Background(), countPatience)
	defer cancel()
	report, err := erase.Do(ctx, p.host.Tape(), p.host.Device.Home, tape.Erasure{Text: args.Text, DryRun: true})
	if found := report.Found(); err == nil && found != "" {
		risk += " (" + found + ")"
	}
	return risk
}

func (p *plugin) forget(_ context.Context, _ agent.Call, args forgetArgs) (string, error) {
	p.notes.mu.Lock() // or an edit under way could write the text back
	defer p.notes.mu.Unlock()
	report, err := erase.Text(p.host.Tape(), p.host.Device.Home, args.Text)
	return report.String() + ". Do not repeat the text.", err
}
