package contain

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
			err = &clash{n.Kind, name(item), first, plugin}
		}
	}
	return kept, err
}

// Offer asks a plugin for its items, and claims their names. Its faults are listed in the ward.
func Offer[T any](w *Ward, n *Names, at Site, list func() []T, name func(T) string) ([]T, error) {
	var kept []T
	err := w.Watch(context.Background()).Call(at, offerLimit, func() (err error) {
		kept, err = Claim(n, at.Plugin, list(), name)
		return err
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

type clash struct{ kind, name, first, second string }

func (c *clash) Error() string {
	from := fmt.Sprintf("from %s and from %s", c.first, c.second)
	if c.first == c.second {
		from = "both from " + c.first
	}
	return fmt.Sprintf("there are two %ss named %q, %s: rename one or leave it out of the build", c.kind, c.name, from)
}
