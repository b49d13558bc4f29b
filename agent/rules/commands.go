package rules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/peep/agent"
	"example.com/peep/agent/slash"
	"example.com/peep/internal/command"
	"example.com/peep/internal/tool"
	"example.com/peep/tape"
)

// row is a rule as lists show it.
type row struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Words   string    `json:"words"`
	Text    string    `json:"text"`
	Version string    `json:"version"`
	Level   string    `json:"level"`
	Paused  bool      `json:"paused,omitempty"`
	Fault   string    `json:"fault,omitempty"`
	Ran     time.Time `json:"ran,omitzero"`
}

func (p *plugin) rows() ([]row, error) {
	list, err := p.reload()
	rows, w := []row{}, p.world()
	for _, e := range list {
		p.mu.Lock()
		r := row{ID: e.id, Name: e.name(), Text: e.Text, Version: e.version(), Level: e.Author.Level.String(), Paused: e.PausedBy != 0, Fault: e.fault}
		p.mu.Unlock()
		if e.rule == nil {
			r.Fault = "it cannot be read: " + e.broken.Error()
		} else if r.Words = sentence(e.rule.Words(w, e.Author.Level)); e.rule.Missing(w) != nil {
			r.Fault = fmt.Sprintf("%q is not in the house", e.rule.Missing(w)[0])
		}
		r.Fault = cmp.Or(e.Stopped, r.Fault)
		if last, _ := p.host.Tape().Read(tape.Query{Session: session(e.id), Newest: true, Limit: 1}); len(last) > 0 { // else it shows as never run
			r.Ran = last[0].Time.In(p.host.Device.Zone)
		}
		rows = append(rows, r)
	}
	return rows, err
}

func sentence(words string) string {
	first, size := utf8.DecodeRuneInString(words)
	return string(unicode.ToUpper(first)) + words[size:] + "."
}

func listing(rows []row) string {
	var lines []string
	for _, r := range rows {
		line := fmt.Sprintf("%q: %s", r.Name, r.Words)
		if r.Paused {
			line += " Paused."
		}
		if !r.Ran.IsZero() {
			line += r.Ran.Format(" Last ran Mon 2 Jan 15:04.")
		}
		if r.Fault != "" {
			line += " Fault: " + r.Fault
		}
		lines = append(lines, line)
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no rules.")
}

func (p *plugin) tellPages() { p.host.Publish(command.Changed(name)) }

// edit is a rule's text, as a person wrote it.
type edit struct {
	Text    string `json:"text"`
	ID      string `json:"id"`      // of the rule that it replaces; default: the one of its name
	Version string `json:"version"` // of that rule, as its editor saw it; "new" to replace none
	Check   bool   `json:"check"`   // only read it back
}

var errUnkept = errors.New("it was only to be checked")

// save needs no yes: no model stands between these words and their author.
func (p *plugin) save(e edit, author agent.Message) (words string, _ error) {
	d, err := p.keep(e.ID, e.Text, author, func(d draft) error {
		switch {
		case d.old != nil && e.Version == "new":
			return fmt.Errorf("there is a rule called %q already: give this one a name of its own", d.old.name())
		case d.old != nil && e.Version != "" && e.Version != d.old.version():
			return errors.New("the rule changed while you were editing it: copy your text, and open the rule again")
		case e.Check:
			return errUnkept
		}
		return nil
	})
	if err != nil && !errors.Is(err, errUnkept) {
		return "", err
	}
	words = sentence(d.rule.Words(p.world(), author.Level))
	if e.Check {
		return words, nil
	}
	return kept(d) + "\n" + words, nil
}

// permitted holds a command to the lists of the tool that does the same.
func (p *plugin) permitted(caller agent.Message) error {
	if !tool.Permitted(p.host, caller.Level, toolName) {
		return tool.Forbidden(toolName)
	}
	return nil
}

func guarded[A any](p *plugin, name string, run func(agent.Message, A) (any, error)) agent.Command {
	return command.New(name, agent.Household, func(ctx context.Context, args A) (any, error) {
		caller := command.Caller(ctx)
		if err := p.permitted(caller); err != nil {
			return nil, err
		}
		p.awaitHouse(ctx)
		return run(caller, args)
	})
}

type named struct {
	Name string `json:"name"`
}

func (p *plugin) Commands() []agent.Command {
	commands := []agent.Command{
		guarded(p, name, func(agent.Message, struct{}) (any, error) { return p.rows() }),
		guarded(p, name+".save", func(caller agent.Message, e edit) (any, error) { return p.save(e, caller) }),
	}
	for _, action := range []string{"show", "pause", "resume", "delete", "why"} {
		commands = append(commands, guarded(p, name+"."+action, func(caller agent.Message, args named) (any, error) {
			return p.do(action, args.Name, caller.Level)
		}))
	}
	return commands
}

func (p *plugin) addSlash() {
	run := func(_ context.Context, t *agent.Turn, args string) (string, error) {
		if err := p.permitted(t.Message); err != nil {
			return "", err
		}
		end := strings.IndexFunc(args+" ", unicode.IsSpace)
		action, rest := strings.ToLower(cmp.Or(args[:end], "list")), strings.TrimSpace(args[end:])
		if action == "save" {
			return p.save(edit{Text: rest}, t.Message)
		}
		return p.do(action, rest, t.Message.Level)
	}
	slash.Add(p.host,
		slash.Command{Name: name, Args: "[show|pause|resume|delete NAME | save YAML]", Help: "list or change the rules", Level: agent.Household, Run: run},
		slash.Command{Name: "why", Args: "[DEVICE]", Help: "say what last set a device", Level: agent.Household,
			Run: func(ctx context.Context, t *agent.Turn, device string) (string, error) {
				return run(ctx, t, "why "+device)
			}})
}
