package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"example.com/peep/agent"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/tool"
)

const (
	maxLists = 50
	maxItems = 500 // in one list
	maxItem  = 200 // bytes, of a list's name too
)

// Lists returns the plugin that keeps named lists, such as the shopping.
func Lists() agent.Plugin { return &lists{} }

type lists struct {
	kit
	mu sync.Mutex // from reading a list to saving it
}

type listArgs struct {
	Action string `oneof:"add,remove,show,clear" need:""`
	Name   string `help:"such as shopping; omit to show all"`
	Items  []string
}

// list is one record: its key, and its value. An empty list has no record.
type list struct {
	name  string
	items []string
}

func (*lists) Name() string { return "lists" }

func (p *lists) Setup(host *agent.Host) error {
	p.offer(host, tool.New("list", "Keep the household's lists, such as shopping or to-do.", agent.Household, p.run))
	agent.Provide[tool.Lists](host, func() (map[string][]string, error) {
		all, err := p.load()
		items := map[string][]string{}
		for _, l := range all {
			items[l.name] = l.items
		}
		return items, err
	})
	return nil
}

func (p *lists) run(_ context.Context, _ agent.Call, a listArgs) (string, error) {
	if err := a.tidy(); err != nil {
		return "", err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	all, err := p.load()
	if err != nil {
		return "", err
	}
	l := list{name: a.Name}
	switch i := slices.IndexFunc(all, func(l list) bool { return letters(l.name) == letters(a.Name) }); {
	case a.Name == "":
		return overview(all), nil
	case i >= 0:
		l = all[i]
	case a.Action != "add":
		return fmt.Sprintf("The %s list is empty. %s", a.Name, overview(all)), nil
	case len(all) >= maxLists:
		return "", fmt.Errorf("there are %d lists, which is the limit: clear one", maxLists)
	}
	var report string
	before := len(l.items)
	switch a.Action {
	case "show":
		return l.String(), nil
	case "add":
		report = l.add(a.Items)
	case "remove":
		report = l.remove(a.Items)
	case "clear":
		report = l.remove(slices.Clone(l.items)) // which names them, in case it was a mistake
	}
	switch n := len(l.items); {
	case n > maxItems:
		return "", fmt.Errorf("a list holds at most %d items, so nothing was added: remove some", maxItems)
	case n == before:
		return report, nil
	case n == 0:
		return report, p.host.Save(l.name, nil)
	}
	return report, p.host.Save(l.name, l.items)
}

func (a *listArgs) tidy() error {
	a.Name = strings.TrimSuffix(brief.Line(strings.ToLower(strings.ReplaceAll(a.Name, "_", " "))), " list")
	for i, item := range a.Items {
		a.Items[i] = brief.Line(item)
	}
	a.Items = slices.DeleteFunc(a.Items, func(item string) bool { return item == "" })
	switch {
	case a.Name == "" && a.Action != "show":
		return errors.New(`"name" is missing: say which list, such as shopping`)
	case len(a.Items) == 0 && (a.Action == "add" || a.Action == "remove"):
		return errors.New(`"items" is missing`)
	case len(a.Items) > 0 && a.Action == "clear":
		return errors.New(`clear empties the whole list: leave out "items", or use remove`)
	case len(a.Items) > maxItems || len(a.Name) > maxItem || slices.ContainsFunc(a.Items, func(item string) bool { return len(item) > maxItem }):
		return fmt.Errorf("the limit is %d items, and %d bytes for an item or a name: give less", maxItems, maxItem)
	}
	return nil
}

// load reads the records each time, since `peep tape forget` rewrites them.
func (p *lists) load() (all []list, _ error) {
	records, err := p.host.Tape().Records(p.Name(), "")
	for _, r := range records {
		l := list{name: r.Key}
		if json.Unmarshal(r.Value, &l.items) != nil {
			p.host.Log.Warn("a list's record is unreadable, and counts as empty")
		} else if len(l.items) > 0 {
			all = append(all, l)
		}
	}
	return all, err
}

// letters makes one name of "to-do", "to do" and "todo".
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsPunct(r) {
			return -1
		}
		return r
	}, name)
}

func overview(all []list) string {
	var names []string
	for _, l := range all {
		names = append(names, fmt.Sprintf("%s (%d)", l.name, len(l.items)))
	}
	return cmp.Or(sentence("Lists", names), "There are no lists.")
}

func (l *list) String() string {
	return cmp.Or(sentence("On the "+l.name+" list", l.items), "The "+l.name+" list is empty.")
}

func (l *list) index(item string) int {
	return slices.IndexFunc(l.items, func(other string) bool { return strings.EqualFold(other, item) })
}

func (l *list) add(items []string) (report string) {
	var added, known []string
	for _, item := range items {
		if l.index(item) >= 0 {
			known = append(known, item)
		} else {
			added, l.items = append(added, item), append(l.items, item)
		}
	}
	return brief.Line(sentence("Added to "+l.name, added) + " " + sentence("Already on "+l.name, known))
}

// remove does not guess that "milk" means "oat milk": it shows what there is.
func (l *list) remove(items []string) (report string) {
	var removed, absent []string
	for _, item := range items {
		if i := l.index(item); i >= 0 {
			removed = append(removed, l.items[i])
			l.items = slices.Delete(l.items, i, i+1)
		} else {
			absent = append(absent, item)
		}
	}
	report = sentence("Removed from "+l.name, removed)
	if absent != nil {
		report += " " + sentence("Not found", absent) + " " + l.String()
	}
	return brief.Line(report)
}

// sentence is empty if there are no items.
func sentence(lead string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return lead + ": " + strings.Join(items, "; ") + "."
}
