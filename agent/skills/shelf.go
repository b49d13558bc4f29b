package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/peep/internal/layer"
	"example.com/peep/internal/textfile"
)

const (
	maxSkills = 256      // on one shelf, and as many groups
	maxDepth  = 6        // folders from a shelf to a skill, as in OpenClaw
	maxFile   = 64 << 10 // bytes in a SKILL.md, or in a file that it refers to
)

var errNoSkill = errors.New("its folder has no SKILL.md: write one, or remove the folder")

// shelf is a folder of skills, which may stand in groups.
type shelf struct {
	origin string
	folder fs.FS
	dir    string // its path, if it is on disk

	mu    sync.Mutex
	known map[string]skill // as of the last scan, by folder
}

func homeShelf(home string) *shelf {
	dir := filepath.Join(home, "skills")
	return &shelf{origin: "home", folder: os.DirFS(dir), dir: dir}
}

// skill is one folder of a shelf.
type skill struct {
	document
	name   string
	shelf  *shelf
	folder string
	size   int64 // of its SKILL.md
	edited time.Time
	broken error
	lacks  string // what it requires and the last scan did not find
}

// excuse says why the skill cannot be used, if it cannot.
func (s skill) excuse() string {
	switch {
	case s.broken != nil:
		return "is broken: " + s.broken.Error()
	case s.lacks != "":
		return "is off: it needs " + s.lacks
	}
	return ""
}

// scan gives the shelf's skills. Of the sound ones, it reads only those that changed.
func (sh *shelf) scan() []skill {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	groups := maxSkills
	skills, err := sh.scanGroup(".", &groups)
	if len(skills) > maxSkills {
		skills, err = skills[:maxSkills], fmt.Errorf("only the first %d of its %d skills are read: remove some", maxSkills, len(skills))
	} else if groups < 0 {
		err = fmt.Errorf("only the first %d of its groups are searched: remove some", maxSkills)
	}
	sh.known = make(map[string]skill, len(skills))
	for _, s := range skills {
		sh.known[s.folder] = s
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = textfile.Misnamed(sh.dir)
	}
	if err != nil {
		skills = slices.Insert(skills, 0, skill{name: "skills/", shelf: sh, broken: err})
	}
	return skills
}

// scanGroup takes a folder with no SKILL.md for a group, if it has a skill somewhere below.
func (sh *shelf) scanGroup(group string, groupsLeft *int) (skills []skill, _ error) {
	entries, err := fs.ReadDir(sh.folder, group)
	for _, e := range entries {
		if e.Type().IsRegular() || hidden(e.Name()) {
			continue
		}
		s := skill{name: strings.ToLower(e.Name()), shelf: sh, folder: path.Join(group, e.Name())}
		if len(skills) >= maxSkills { // it is only counted
			skills = append(skills, s)
			continue
		}
		s.broken = s.within(func(files fs.FS) error { return s.load(files, sh.known[s.folder]) })
		s.lacks = s.needs.lacking()
		var below []skill
		empty := errors.Is(s.broken, errNoSkill)
		if empty && strings.Count(s.folder, "/")+1 < maxDepth {
			if *groupsLeft--; *groupsLeft < 0 {
				continue
			}
			below, _ = sh.scanGroup(s.folder, groupsLeft) // it then counts as empty
		}
		skills = append(skills, below...)
		if !empty || len(below) == 0 && group == "." {
			skills = append(skills, s)
		}
	}
	return skills, err
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }

func (s *skill) load(files fs.FS, before skill) error {
	name, info, err := layer.Find(files, "SKILL.md")
	if errors.Is(err, fs.ErrNotExist) {
		return errNoSkill
	} else if err != nil {
		return err
	}
	s.size, s.edited = info.Size(), info.ModTime()
	if before.description != "" && before.size == s.size && before.edited.Equal(s.edited) {
		s.document = before.document
		return nil
	}
	s.document, err = s.parse(files, name)
	if !s.always {
		s.body = "" // most are never asked for
	}
	return err
}

func (s skill) parse(files fs.FS, name string) (document, error) {
	text, err := textfile.Read(files, name, maxFile)
	if err != nil {
		return document{}, err
	}
	doc, err := parse(text)
	doc.garbled = textfile.Check(text)
	doc.body = strings.ReplaceAll(doc.body, "{baseDir}", s.baseDir()) + layer.Glossary(doc.body)
	return doc, err
}

// within gives use the skill's files. Neither ".." nor a link leads out of them.
func (s skill) within(use func(fs.FS) error) error {
	if s.shelf.dir == "" {
		files, err := fs.Sub(s.shelf.folder, s.folder)
		if err != nil {
			return err
		}
		return use(files)
	}
	root, err := os.OpenRoot(s.baseDir() + "/.") // the dot keeps a pipe from being opened
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root.FS())
}

// baseDir is where a shell would find the skill's scripts.
func (s skill) baseDir() string {
	if s.shelf.dir == "" {
		return "."
	}
	return filepath.Join(s.shelf.dir, s.folder)
}
