package mcp

import (
	"errors"
	"slices"
	"strings"
	"sync"
)

const (
	keptWords   = 16 << 10 // bytes of a child's stderr
	quotedWords = 400
)

// lastWords keeps the end of what a child writes to stderr.
type lastWords struct {
	secrets *strings.Replacer

	mu   sync.Mutex
	text []byte
}

func (w *lastWords) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = append(w.text, p...)
	w.text = slices.Delete(w.text, 0, max(0, len(w.text)-keptWords))
	return len(p), nil
}

type quoted struct {
	error
	words string
}

func (q quoted) Error() string { return q.error.Error() + "; its last words: " + q.words }

// explain adds the words to an error, less the indented lines of a stack trace.
func (w *lastWords) explain(err error) error {
	w.mu.Lock()
	text := w.secrets.Replace(string(w.text))
	w.mu.Unlock()
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimLeft(line, " \t") != line })
	words := oneLine(strings.Join(lines, " "))
	if _, done := errors.AsType[quoted](err); done || words == "" {
		return err
	}
	if over := len(words) - quotedWords; over > 0 {
		words = "…" + strings.ToValidUTF8(words[over:], "")
	}
	return quoted{err, words}
}
