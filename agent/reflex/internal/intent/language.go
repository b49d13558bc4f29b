package intent

import (
	"embed"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"example.com/peep/agent/reflex/internal/grammar"
	"example.com/peep/internal/layer"
)

const maxFile = 256 << 10

//go:embed languages
var shipped embed.FS

// Language is a grammar, and the house's names as it spells them.
type Language struct {
	*grammar.Grammar
	Faults []string // of the user's files

	mu    sync.Mutex
	index *index
}

// Shipped is the file that peep has for a language such as "en", or "".
func Shipped(code string) string {
	text, _ := shipped.ReadFile("languages/" + code + ".txt")
	return string(text)
}

// Files names the user's files for a language: for zh-TW, zh.txt and zh-tw.txt.
func Files(code string) []string {
	code = strings.ToLower(strings.ReplaceAll(code, "_", "-"))
	base, _, _ := strings.Cut(code, "-")
	return slices.Compact([]string{base + ".txt", code + ".txt"})
}

// Load reads what ships for a language, and then the user's files in a folder,
// which may be nil. With neither, the language understands nothing.
func Load(code string, folder fs.FS) *Language {
	var (
		l       Language
		sources []grammar.Source
	)
	for _, name := range Files(code) {
		sources = append(sources, grammar.Source{Name: "peep's own " + name, Text: Shipped(strings.TrimSuffix(name, ".txt"))})
		if folder == nil {
			continue
		}
		name, text, err := layer.Read(folder, name, maxFile)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			l.Faults = append(l.Faults, err.Error())
		}
		sources = append(sources, grammar.Source{Name: name, Text: text})
	}
	g, faults := grammar.Load(schema(), sources...)
	l.Grammar, l.Faults = g, append(l.Faults, faults...)
	return &l
}
