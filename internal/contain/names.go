package contain

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// offerLimit is short, since every step of every turn waits for the offers.
const offerLimit = 5 * time.Second

// Names says which plugin has which name, among things of one kind.
type Names struct {
	Kind string // such as "tool"

	mu     sync.Mutex
	owners map[string]string
}

// Claim gives a plugin the names of its items, in place of those that it had. An
// item whose name is taken is left out, and the error tells of the first such.
func Claim[T any](n *Names, plugin string, items []T, name func(T) string) (kept []T, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.owners == nil {
		n.owners = map[string]string{}
	}
	maps.DeleteFunc(n.owners, func(_, owner string) bool { return owner == plugin })
	for _, item := range items {
		if first, taken := n.owners[name(item)]; !taken {
			n.owners[name(item)], kept = plugin, append(kept, item)
		} else if err == nil {
			err = clash(n.Kind, name(item), first, plugin)
		}
	}
	return kept, err
}

// Offer asks a plugin for its tools, and claims their names. One whose schema is not JSON
// is left out, since no request could carry it. The plugin's faults are listed in the ward.
func Offer[T any](w *Ward, n *Names, at Site, list func() []T, describe func(T) (name string, schema []byte)) ([]T, error) {
	var kept []T
	err := w.Watch(context.Background()).Call(at, offerLimit, func() (err error) {
		var unsound error
		sound := slices.DeleteFunc(slices.Clone(list()), func(tool T) bool {
			name, schema := describe(tool)
			if schema == nil || json.Valid(schema) {
				return false
			}
			unsound = &misfit{at.Plugin, fmt.Sprintf("the Parameters of the tool %q, from %s, are not valid JSON: mend them", name, at.Plugin)}
			return true
		})
		kept, err = Claim(n, at.Plugin, sound, func(tool T) string { name, _ := describe(tool); return name })
		return cmp.Or(unsound, err)
	})
	if errors.Is(err, ErrHung) {
		return nil, err
	}
	return kept, err
}

// Unique refuses two plugins of one name, and tells them apart by type.
func Unique[P interface{ Name() string }](plugins []P) error {
	seen := map[string]P{}
	for _, p := range plugins {
		if first, taken := seen[p.Name()]; taken {
			return fmt.Errorf("there are two plugins named %q, a %T and a %T: rename one or leave it out of the build", p.Name(), first, p)
		}
		seen[p.Name()] = p
	}
	return nil
}

// Owner is the plugin that has a name.
func (n *Names) Owner(name string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.owners[name]
}

// misfit is an offer that was turned down: the plugin's fault, as a panic is.
type misfit struct{ plugin, why string }

func (m *misfit) Error() string { return m.why }

func clash(kind, name, first, second string) error {
	from := fmt.Sprintf("from %s and from %s", first, second)
	if first == second {
		from = "both from " + first
	}
	return &misfit{second, fmt.Sprintf("there are two %ss named %q, %s: rename one or leave it out of the build", kind, name, from)}
}
