package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"unicode/utf8"

	"example.com/peep/internal/textfile"
)

const (
	maxFile    = 1 << 20 // bytes
	maxEntries = 2000    // files and folders under one quota
	maxListed  = 200
)

// Files are the text files of a home folder. They are safe for concurrent use.
type Files struct {
	Home  string
	Quota int64 // bytes in the workspace, and as many again in the skills

	mu sync.Mutex
}

// Read returns a file's text, with plain line ends.
func (f *Files) Read(p Path) (text string, err error) {
	err = f.within(p, func(root *os.Root, p Path) (err error) {
		text, err = read(root, p)
		return err
	})
	return text, err
}

// Write makes or replaces a file.
func (f *Files) Write(p Path, text string) error {
	return f.within(p, func(root *os.Root, p Path) error { return f.write(root, p, text) })
}

// Edit puts text in the one place that has old or, if old is empty, on a new last line.
func (f *Files) Edit(p Path, old, text string) error {
	return f.within(p, func(root *os.Root, p Path) error {
		was, err := read(root, p)
		if old == "" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
			if was != "" && !strings.HasSuffix(was, "\n") {
				was += "\n"
			}
			return f.write(root, p, was+text)
		}
		if err != nil {
			return err
		}
		old = strings.ReplaceAll(old, "\r\n", "\n")
		if n := strings.Count(was, old); n != 1 {
			return fmt.Errorf("%s has the old text %d times: read it, and copy a passage that it has once", p, n)
		}
		return f.write(root, p, strings.Replace(was, old, text, 1))
	})
}

// Delete removes a file or an empty folder.
func (f *Files) Delete(p Path) error {
	return f.within(p, func(root *os.Root, p Path) error {
		if p.name == "." {
			return fmt.Errorf("%s cannot be deleted: name a file in it", p)
		}
		err := root.Remove(p.name)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s is not empty: delete its files first", p)
		} else if err != nil {
			return err
		}
		return syncFolders(root, p.name)
	})
}

// List describes what is in a folder, a line for each.
func (f *Files) List(p Path) (lines []string, err error) {
	err = f.within(p, func(root *os.Root, p Path) error {
		if info, err := root.Stat(p.name); err != nil {
			return err
		} else if !info.IsDir() {
			lines = []string{describe(info)}
			return nil
		}
		entries, err := fs.ReadDir(root.FS(), p.name)
		for _, e := range entries {
			if p.folder == top && e.Name() != skills && instruction(e.Name()) == "" {
				continue
			}
			if len(lines) == maxListed {
				lines = append(lines, fmt.Sprintf("[and %d more]", len(entries)-maxListed))
				break
			}
			if info, err := e.Info(); err == nil {
				lines = append(lines, describe(info))
			}
		}
		return err
	})
	return lines, err
}

func describe(info fs.FileInfo) string {
	switch {
	case info.IsDir():
		return info.Name() + "/"
	case info.Mode().IsRegular():
		return fmt.Sprintf("%s (%d bytes)", info.Name(), info.Size())
	}
	return info.Name() + " (not a plain file)"
}

// within runs do in p's root, and words the system's errors by p's own name.
func (f *Files) within(p Path, do func(*os.Root, Path) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	p = p.asSaved(f.Home)
	root, err := p.open(f.Home)
	if err != nil {
		return err
	}
	defer root.Close()
	err = do(root, p)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %s: list its folder to see what there is", p)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot use %s: %w", p, failed.Err)
	}
	return err
}

// read looks before it opens, as opening a FIFO or a device may never return.
func read(root *os.Root, p Path) (string, error) {
	info, err := root.Stat(p.name)
	if err != nil {
		return "", err
	}
	if err := plain(p, info); err != nil {
		return "", err
	}
	text, err := textfile.Read(root.FS(), p.name, maxFile)
	if err == nil && (!utf8.ValidString(text) || strings.ContainsRune(text, 0)) {
		return "", fmt.Errorf("%s is not text: only UTF-8 and UTF-16 can be read", p)
	}
	return text, err
}

func plain(p Path, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return fmt.Errorf("%s is a folder: list it, or name a file in it", p)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file: use another path", p)
	}
	return nil
}
