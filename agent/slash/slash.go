// Package slash answers a message such as "/help" with no model, in any text
// channel. Its plugin goes ahead of the loop in the list, and other plugins
// bring their own commands with [Add].
package slash

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/contain"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/tool"
)

// Command is something that a user can type after a slash.
type Command struct {
	Name  string
	Args  string      // as /help shows them, such as "[NAME]"
	Help  string      // a few words
	Level agent.Level // the least that may use it; default Owner
	// Run returns the reply. The turn stays out of the model's context.
	Run func(ctx context.Context, t *agent.Turn, args string) (string, error)
}

type table struct{ commands []Command }

// Add offers commands. Call it from Setup. A name that is taken is refused, in the health list.
func Add(host *agent.Host, commands ...Command) {
	t := tableOf(host)
	for _, c := range commands {
		if t.index(c.Name) < 0 {
			t.commands = append(t.commands, c)
			continue
		}
		host.Report("command /"+c.Name, agent.Failed, "two plugins have it, and the one listed first keeps it: rename the other's")
	}
}

func (t *table) index(name string) int {
	return slices.IndexFunc(t.commands, func(c Command) bool { return strings.EqualFold(c.Name, name) })
}

func tableOf(host *agent.Host) *table {
	agent.Provide(host, &table{})
	t, _ := agent.Lookup[*table](host)
	return t
}

// New returns the plugin.
func New() agent.Plugin { return &plugin{} }

type plugin struct {
	host  *agent.Host
	table *table
}

func (*plugin) Name() string { return "slash" }

func (p *plugin) Setup(host *agent.Host) error {
	p.host, p.table = host, tableOf(host)
	Add(host,
		Command{Name: "help", Help: "list the commands", Level: agent.Guest, Run: p.help},
		Command{Name: "tape", Args: "[WORDS]", Help: "show this conversation's last entries, or search all", Level: agent.Household, Run: p.tape})
	return nil
}

// A path such as /etc/hosts is no command.
var pattern = lazy.Regexp(`(?s)^\s*/([\pL][\pL\pN_-]*)(?:\s+(.*))?$`)

// parse takes no command from a plugin's message, whose text a model may have written.
func parse(msg agent.Message) (name, args string, ok bool) {
	m := pattern().FindStringSubmatch(msg.Text)
	if m == nil || msg.Origin != "" {
		return "", "", false
	}
	return m[1], strings.TrimSpace(m[2]), true
}

func (*plugin) Admit(_ context.Context, msg *agent.Message) error {
	if _, _, ok := parse(*msg); ok {
		msg.Aside = true
	}
	return nil
}

func (p *plugin) RunModel(ctx context.Context, t *agent.Turn) error {
	name, args, ok := parse(t.Message)
	if !ok {
		return agent.ErrPass
	}
	i := p.table.index(name)
	if i < 0 {
		return callTool(ctx, t, name, args)
	}
	command := p.table.commands[i]
	if !command.allows(t) {
		return fmt.Errorf("/%s is not for the %s level: /help lists what is", command.Name, t.Message.Level)
	}
	return contain.Nested(ctx, contain.Site{Plugin: "/" + command.Name, Hook: "Run"}, func() error {
		reply, err := command.Run(ctx, t, args)
		t.Say(reply)
		return err
	})
}

func (c Command) allows(t *agent.Turn) bool { return cmp.Or(c.Level, agent.Owner) <= t.Message.Level }

func (p *plugin) help(_ context.Context, t *agent.Turn, _ string) (string, error) {
	var lines, names []string
	for _, c := range p.table.commands {
		if c.allows(t) {
			lines = append(lines, fmt.Sprintf("%s: %s", strings.TrimSpace("/"+c.Name+" "+c.Args), c.Help))
		}
	}
	slices.Sort(lines)
	tools, err := t.Tools()
	for _, offered := range tools {
		if tool.Permitted(p.host, t.Message.Level, offered.Name) {
			names = append(names, offered.Name)
		}
	}
	if len(names) > 0 {
		lines = append(lines, "/TOOL [KEY=VALUE...]: call one of "+strings.Join(names, ", "))
	}
	return strings.Join(lines, "\n"), err
}
