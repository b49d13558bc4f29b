package tape_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/tape"
)

func search(t *testing.T, s tape.Store, words string, limit int) (texts []string) {
	t.Helper()
	found, err := s.Search(words, limit)
	rig.Check(t, err)
	for _, e := range found {
		texts = append(texts, e.Text)
	}
	return texts
}

func TestSearchFinds(t *testing.T) {
	cases := map[string][]string{
		"We met at the Café Noir":     {"cafe", "CAFÉ", "cafe\u0301"},
		"a naive resume":              {"naïve", "résumé"},
		"Er wohnt in der Hauptstraße": {"HAUPTSTRASSE"},
		"钥匙放在厨房的抽屉里了":                 {"厨房", "我的钥匙在哪里？"},
		"我有一只猫":                       {"我的猫叫什么"},
		"我的WiFi密码是ａｂｃ123":             {"wifi", "abc123"},
		"She was running marathons":   {"runs", "marathon", "runnign"},
		"My sister is called Ingrid":  {"what is my sister’s name?", "sistr", "sisster", "sistar", "sitser", "xister", "ister"},
		"the pasport is upstairs":     {"passport"},
		"call the plumbber":           {"plumber"},
		"see the dantist":             {"dentist"},
		"feed the rabibt":             {"rabbit"},
		"ключи в гараже":              {"ГАРАЖЕ", "гараж"},
		"bad \xff\xfe bytes":          {"bytes"},
		"the code is 47110":           {"47110"},
	}
	store := agenttest.Tape(t)
	commit(t, store, said("a", "Hello! What is it? I don't know, 你好"))
	for text := range cases {
		commit(t, store, said("a", text))
	}
	for text, queries := range cases {
		for _, query := range queries {
			if got := search(t, store, query, 1); !slices.Equal(got, []string{string([]rune(text))}) {
				t.Errorf("%q finds %q, want %q", query, got, text)
			}
		}
	}
	for _, query := range []string{"", "?!", "hello", "what is it", "don't", "你是", "47111", "zeppelin", strings.Repeat("long", 20_000)} {
		rig.Equal(t, search(t, store, query, 5), nil)
	}
}

func TestSearchRanks(t *testing.T) {
	store := agenttest.Tape(t)
	entries := []tape.Entry{said("a", "I left the passport in a blue box under the stairs"), said("a", "my bike is red"), said("a", "a hike")}
	for i := range 2000 {
		entries = append(entries, said("a", fmt.Sprint([]string{"need to find the kitchen light ", "timer ", "weather ", "music "}[i%4], i)))
	}
	commit(t, store, entries...)
	commit(t, store, slices.Repeat([]tape.Entry{said("a", "Where is my bike?"), said("b", "where is my bike")}, 50)...)
	commit(t, store, said("a", "the door is green"), said("a", "the door is white"))

	rig.Equal(t, search(t, store, "I need to find my passport, is the kitchen light on?", 1), []string{entries[0].Text})
	rig.Equal(t, search(t, store, "bike", 5), []string{"where is my bike", "my bike is red", "a hike"})
	rig.Equal(t, search(t, store, "door", 5), []string{"the door is white", "the door is green"})
}

// No two of these words share a stem or are a typo apart, so that a scan can say what is found.
func TestSearchAndEraseAgreeWithASlice(t *testing.T) {
	random, path := rand.New(rand.NewPCG(5, 6)), filepath.Join(t.TempDir(), "tape.db")
	word := func() string { return fmt.Sprintf("w%03d", random.IntN(1+random.IntN(80))) }
	store, err := tape.Open(path)
	rig.Check(t, err)
	var model []tape.Entry
	var last tape.ID
	for step := range 200 {
		switch w := word(); random.IntN(25) {
		case 0:
			rig.Check(t, store.Close())
			store, err = tape.Open(path)
			rig.Check(t, err)
		case 1:
			erase(t, store, tape.Erasure{Text: w})
			for _, e := range slices.Clone(model) {
				if strings.Contains(e.Text, w) {
					model = slices.DeleteFunc(model, func(other tape.Entry) bool { return other.Turn == e.Turn })
				}
			}
		default:
			var batch []tape.Entry
			for range 1 + random.IntN(8) {
				e := said("a", strings.Join([]string{word(), word(), word()}[random.IntN(3):], " "))
				last++
				e.ID, e.Turn, e.Aside = last, fmt.Sprint(step), random.IntN(6) == 0
				batch = append(batch, e)
			}
			commit(t, store, batch...)
			model = append(model, batch...)
		}

		a, b, seen := word(), word(), map[string]bool{}
		var want []tape.Entry
		for _, e := range slices.Backward(model) {
			if !e.Aside && !seen[e.Text] && (strings.Contains(e.Text, a) || strings.Contains(e.Text, b)) {
				seen[e.Text], want = true, append(want, e)
			}
		}
		got, err := store.Search(a+" or "+b, tape.MaxRead)
		rig.Check(t, err)
		best, err := store.Search(a+" or "+b, 3)
		rig.Check(t, err)
		rig.Equal(t, best, got[:min(3, len(got))])
		slices.SortFunc(got, func(x, y tape.Entry) int { return int(y.ID) - int(x.ID) })
		if !reflect.DeepEqual(got, want) {
			rig.Equal(t, got, want)
		}
	}
	rig.Equal(t, everything(t, store), model)
	rig.Check(t, store.Close())
	rig.Check(t, openAndCheck(path))
}
