package tools_test

import (
	"fmt"
	"sync"
	"testing"

	"example.com/peep/agent/tools"
	"example.com/peep/internal/rig"
	"example.com/peep/tape"
)

func list(action, name string, items ...string) args {
	return args{"action": action, "name": name, "items": items}
}

func TestLists(t *testing.T) {
	b := newBench(t, tools.Lists(), "")
	b.want(list("show", ""), "There are no lists.")
	b.want(list("add", "Shopping List", "Oat milk", " eggs ", "", "EGGS"), "Added to shopping: Oat milk; eggs. Already on shopping: EGGS.")
	b.want(args{"action": "add", "name": "to-do", "items": "call Bob, then Al"}, "Added to to-do: call Bob, then Al.")
	b.want(list("show", "TODO"), "On the to-do list: call Bob, then Al.")
	b.want(list("remove", "shopping_list", "Eggs", "milk"), "Removed from shopping: eggs. Not found: milk. On the shopping list: Oat milk.")
	b.want(list("show", "groceries"), "The groceries list is empty. Lists: shopping (1); to-do (1).")
	b.fails(list("clear", ""), `"name" is missing`)
	b.fails(list("clear", "shopping", "tea"), "use remove")
	b.fails(list("add", "shopping", " "), `"items" is missing`)
	b.want(list("clear", "shopping"), "Removed from shopping: Oat milk.")
	b.want(list("show", ""), "Lists: to-do (1).")
}

func TestAListFollowsItsRecord(t *testing.T) {
	b := newBench(t, tools.Lists(), "")
	b.do(list("add", "gifts", "a ring", "socks"))
	_, err := b.host.Tape().(*tape.File).Erase(t.Context(), tape.Erasure{Text: "a ring"})
	rig.Check(t, err)
	b.want(list("show", "gifts"), "On the gifts list: socks.")
}

func TestConcurrentTurnsLoseNoItem(t *testing.T) {
	b := newBench(t, tools.Lists(), "")
	var turns sync.WaitGroup
	for i := range 30 {
		turns.Go(func() {
			if _, err := b.tryIn(fmt.Sprint(i), list("add", "shopping", fmt.Sprint(i))); err != nil {
				t.Error(err)
			}
		})
	}
	turns.Wait()
	b.want(list("show", ""), "Lists: shopping (30).")
}
