package erase

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/peep/internal/erase/mention"
	"example.com/peep/internal/safefile"
	"example.com/peep/internal/textfile"
)

// largest is the most bytes in a file that is edited, which takes several times as many of memory.
const largest = 4 << 20

// sweep cuts the text from Markdown files and the workspace, up to a size, and lists the other files that have it.
func (r *Report) sweep(home string, text mention.Text, most int64) error {
	return fs.WalkDir(os.DirFS(home), ".", func(name string, entry fs.DirEntry, err error) error {
		if stored, _ := path.Match("archive/*.jsonl.gz", name); stored || slices.Contains([]string{"tape.db", "tape.db.new", "tape.db.snapshot", "tape.db.damaged"}, name) {
			return nil // the store has seen to its own
		}
		shown, left := name, false
		for text.In(shown) && shown != "." {
			shown = path.Dir(shown)
		}
		if err == nil && !entry.IsDir() {
			left, err = r.sweepFile(filepath.Join(home, name), entry.Type().IsRegular() && editable(name), most, text)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			r.Left = append(r.Left, fmt.Sprintf("%s (perhaps: %v)", shown, cause(err)))
		case shown != name && (left || text.Names(entry.Name())):
			r.Left = append(r.Left, "a file named after it in "+shown+"/")
		case left:
			r.Left = append(r.Left, name)
		}
		return nil
	})
}

// editable includes ".MEMORY.md-123", which a power cut leaves of a write.
func editable(name string) bool {
	return strings.HasPrefix(name, "workspace/") || strings.HasPrefix(strings.ToLower(path.Ext(name)), ".md")
}

// cause is an error without its path, which might have the text.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}

// sweepFile reports whether the text is left in the file.
func (r *Report) sweepFile(name string, edit bool, most int64, text mention.Text) (left bool, err error) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	f, err := os.Open(name)
	if err != nil {
		return false, err
	}
	defer f.Close()
	if !edit || info.Size() > most {
		return has(textfile.Reader(f), text)
	}
	content, err := io.ReadAll(textfile.Reader(f))
	if err != nil {
		return false, err
	}
	before := string(content)
	if strings.ContainsRune(before, 0) { // binary
		return text.In(before), nil
	}
	after := text.Cut(before)
	if after == before {
		return text.In(after), nil // such as inside a longer JSON number
	}
	if !r.DryRun {
		if err := safefile.Write(name, []byte(after), info.Mode().Perm()); err != nil {
			return true, err
		}
	}
	r.Files++
	return text.In(after), nil
}

// has looks through a file of any size, in windows that overlap.
func has(r io.Reader, text mention.Text) (bool, error) {
	const window, overlap = 256 << 10, 6 * mention.Longest // an escape is six bytes
	for in := bufio.NewReaderSize(r, window); ; {
		part, err := in.Peek(window)
		if found := text.In(string(part)); found || errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return false, err
		}
		_, _ = in.Discard(window - overlap) // they are in the buffer
	}
}
