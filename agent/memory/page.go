package memory

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/peep/internal/layer"
	"example.com/peep/internal/textfile"
	"example.com/peep/internal/tokens"
)

// page is one file's lines.
type page struct {
	path  string
	mode  fs.FileMode
	lines []string
}

func (n *notes) read(file string) (page, error) {
	home := n.host.Device.Home
	found, info, err := layer.Find(os.DirFS(home), file)
	if errors.Is(err, fs.ErrNotExist) && file == memoryFile { // so that facts from nanobot can be corrected
		found, info, err = layer.Find(os.DirFS(home), layer.NestedMemory)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return page{path: filepath.Join(home, file), mode: 0o600}, nil
	} else if err != nil {
		return page{}, err
	}
	text, err := textfile.Read(os.DirFS(home), found, maxFile)
	if err != nil {
		return page{}, err
	}
	if strings.ContainsRune(text, 0) {
		return page{}, fmt.Errorf("%s holds binary data: make it a text file", found)
	}
	pg := page{mode: info.Mode().Perm()}
	for line := range strings.Lines(text) {
		pg.lines = append(pg.lines, strings.TrimSuffix(line, "\n"))
	}
	pg.path, err = filepath.EvalSymlinks(filepath.Join(home, found)) // a link stays one
	return pg, err
}

func (pg *page) text() string { return strings.Join(append(slices.Clip(pg.lines), ""), "\n") }

// noted is the size of peep's own lines, in tokens.
func (pg *page) noted() (size int) {
	for _, line := range pg.lines {
		if dated().MatchString(line) {
			size += tokens.Text(line + "\n")
		}
	}
	return size
}

// make reports whether c changed anything, and leaves in it what it did.
func (pg *page) make(c *change) bool {
	at, end := len(pg.lines), len(pg.lines)
	if c.Old != "" {
		if at = slices.Index(pg.lines, c.Old); at < 0 {
			return false
		}
		end = at + 1
	} else if c.Line > 0 { // it is being put back
		at = min(c.Line-1, at)
		end = at
	}
	known := func(line string) bool { return line == c.New || c.Line == 0 && sameFact(line, c.New) }
	if c.New == "" || slices.ContainsFunc(slices.Concat(pg.lines[:at], pg.lines[end:]), known) {
		c.New, pg.lines = "", slices.Delete(pg.lines, at, end)
	} else {
		pg.lines = slices.Replace(pg.lines, at, end, c.New)
	}
	c.Line = at + 1
	return c.Old != c.New
}
