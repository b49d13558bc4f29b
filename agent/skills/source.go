package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/peep/internal/layer"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/safefile"
)

const (
	maxSearched = 20000    // folders of a source
	maxFiles    = 1000     // and folders, in one skill
	maxSize     = 16 << 20 // bytes in one skill
)

var nameForm = lazy.Regexp(`^[\pL\pN][\pL\pN._-]*$`)

// goodName counts for itself: {0,63} in the pattern would take 2 MB.
func goodName(name string) bool {
	return utf8.RuneCountInString(name) <= 64 && nameForm().MatchString(name)
}

// candidate is a skill that is not installed yet.
type candidate struct {
	name   string
	folder string // within its source
	dir    string
	broken error
}

// discover finds the skills in dir, whose own name is top. It follows no link. It does look in
// hidden folders, where other agents keep theirs, and in no more than most folders.
func discover(dir, top string, most int) (found []candidate, _ error) {
	files, searched := os.DirFS(dir), 0
	err := fs.WalkDir(files, ".", func(folder string, e fs.DirEntry, err error) error {
		if err != nil || !e.IsDir() {
			return err
		} else if unwanted(e) || e.Name() == "node_modules" || strings.Count(folder, "/") >= maxDepth {
			return fs.SkipDir
		} else if searched++; searched > most {
			return fmt.Errorf("it has more than %d folders: name the skill's own with --path", most)
		}
		c := candidate{folder: folder, dir: filepath.Join(dir, folder)}
		doc, err := inspect(c.dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if c.name, c.broken = strings.ToLower(doc.wants), err; !goodName(c.name) {
			c.name = strings.ToLower(strings.Join(strings.Fields(path.Base(path.Join(top, folder))), "-"))
		}
		if !goodName(c.name) {
			c.broken = cmp.Or(err, errors.New("it has no usable name: give it one in SKILL.md, of at most 64 letters, digits and hyphens"))
		}
		found = append(found, c)
		return fs.SkipDir
	})
	return found, err
}

func unwanted(e fs.DirEntry) bool { return e.Name() == ".git" || e.Name() == "__pycache__" }

func inspect(dir string) (document, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return document{}, err
	}
	defer root.Close()
	_, text, err := layer.Read(root.FS(), "SKILL.md", maxFile)
	if err != nil {
		return document{}, err
	}
	return parse(text)
}

// choose picks the named skills, or all, or the only one.
func choose(found []candidate, names []string, all bool) (chosen []candidate, _ error) {
	var there []string
	for _, c := range found {
		there = append(there, c.name)
		if len(names) > 0 && !slices.Contains(names, c.name) {
			continue
		}
		if i := slices.IndexFunc(chosen, func(o candidate) bool { return o.name == c.name }); i >= 0 && (all || len(names) > 0) {
			return nil, fmt.Errorf("it has two skills named %s, in %s and %s: choose with --path", c.name, chosen[i].folder, c.folder)
		}
		chosen = append(chosen, c)
	}
	if len(found) == 0 {
		return nil, errors.New("it has no SKILL.md: give a skill's folder, or one that holds skills")
	}
	for _, name := range names {
		if !slices.Contains(there, name) {
			return nil, fmt.Errorf("it has no skill %.70q: choose from %.2000s", name, strings.Join(there, ", "))
		}
	}
	if len(chosen) > 1 && len(names) == 0 && !all {
		return nil, fmt.Errorf("it has %d skills: add --all, or the names of those that you want: %.2000s", len(there), strings.Join(there, ", "))
	}
	return chosen, nil
}

// copyTo makes a copy of plain files that is on the disk when it returns. A link to
// another file of the skill becomes a copy of that; any other could bring in the user's secrets.
func (c candidate) copyTo(dir string) error {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	count, room := 0, int64(maxSize)
	var folders []string
	err = fs.WalkDir(root.FS(), ".", func(name string, e fs.DirEntry, err error) error {
		count++
		switch {
		case err != nil:
			return err
		case count > maxFiles:
			return fmt.Errorf("it has more than %d files: take out what it does not need", maxFiles)
		case unwanted(e) && e.IsDir():
			return fs.SkipDir
		case unwanted(e):
			return nil
		case e.IsDir():
			folders = append(folders, filepath.Join(dir, name))
			return os.Mkdir(filepath.Join(dir, name), 0o700)
		}
		info, err := root.Stat(name)
		if err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("%.100q is neither a file nor a link to a file of the skill: put a copy in its place, or remove it", name)
		}
		if room -= info.Size(); room < 0 {
			return fmt.Errorf("it is larger than %d MiB: take out what it does not need", maxSize>>20)
		}
		return copyFile(root, name, filepath.Join(dir, name), info)
	})
	for _, folder := range folders {
		err = cmp.Or(err, safefile.SyncFolder(folder))
	}
	return err
}

func copyFile(root *os.Root, name, to string, info fs.FileInfo) error {
	in, err := root.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|info.Mode()&0o100) // a script stays one
	if err != nil {
		return err
	}
	_, err = io.CopyN(out, in, info.Size())
	return cmp.Or(err, out.Sync(), out.Close())
}
