package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/peep/agent/skills/internal/repo"
	"example.com/peep/internal/safefile"
)

// scratch names the folders in which skills are put together or taken apart. They are
// on the shelf, so that one rename finishes the job, and hidden, so that no turn sees them.
const scratch = ".scratch-*"

// request is what `peep skill add` was asked for.
type request struct {
	source, ref, path string
	names             []string
	all, replace      bool
}

// add installs skills, once every one of them is copied and found sound.
func (sh *shelf) add(ctx context.Context, r request) (added []string, _ error) {
	work, err := sh.scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	dir, top, err := r.open(ctx, work)
	if err != nil {
		return nil, err
	}
	found, err := discover(dir, top, maxSearched)
	if err == nil {
		found, err = choose(found, r.names, r.all)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", repo.Shown(r.source), err)
	}

	installed := sh.scan()
	count := len(installed)
	for _, c := range found {
		if _, taken := named(installed, c.name); taken && !r.replace {
			return nil, fmt.Errorf("the skill %s is already installed: add --replace to overwrite it", c.name)
		} else if !taken {
			count++
		}
		if count > maxSkills {
			return nil, fmt.Errorf("peep reads at most %d skills: add fewer, or remove some", maxSkills)
		}
		if err = c.broken; err == nil {
			err = c.copyTo(filepath.Join(work, "new-"+c.name))
		}
		if err != nil {
			return nil, fmt.Errorf("nothing was added, because of the skill %s: %w", c.name, err)
		}
	}
	for _, c := range found {
		old, _ := named(installed, c.name)
		if err := sh.put(work, c.name, old); err != nil {
			return added, err
		}
		added = append(added, c.name)
	}
	return added, safefile.SyncFolder(sh.dir)
}

// open gives the source as a folder on disk, and a name for that.
func (r request) open(ctx context.Context, work string) (dir, name string, err error) {
	if repo.Is(r.source) {
		dir, err = repo.Fetch(ctx, r.source, r.ref, r.path, work)
		if filepath.Dir(dir) == work { // the whole repository
			return dir, repo.Name(r.source), err
		}
		return dir, filepath.Base(dir), err
	}
	if r.ref != "" {
		return "", "", errors.New("--ref is for a git URL: for a repository on this machine, start its path with file://")
	}
	if dir, err = filepath.Abs(filepath.Join(r.source, r.path)); strings.EqualFold(filepath.Base(dir), "SKILL.md") {
		dir = filepath.Dir(dir)
	}
	if info, _ := os.Stat(dir); err == nil && (info == nil || !info.IsDir()) {
		err = fmt.Errorf("there is no folder %.200q: give one, or a git URL such as https://HOST/OWNER/NAME", path.Join(repo.Shown(r.source), r.path))
	}
	return dir, filepath.Base(dir), err
}

// put moves a new skill into place, and the old one, if there is one, out of it.
func (sh *shelf) put(work, name string, old skill) error {
	fresh, aside := filepath.Join(work, "new-"+name), filepath.Join(work, "old-"+name)
	if old.folder == "" {
		err := os.Rename(fresh, filepath.Join(sh.dir, name))
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("skills/%s is a folder of other skills: rename it", name)
		}
		return err
	}
	if err := old.moveTo(aside); err != nil {
		return err
	}
	if err := os.Rename(fresh, old.baseDir()); err != nil {
		return errors.Join(err, os.Rename(aside, old.baseDir()))
	}
	return nil
}

// remove deletes a skill whole. Of one that is a link, it deletes only the link.
func (sh *shelf) remove(name string) error {
	s, ok := named(sh.scan(), name)
	if !ok {
		return fmt.Errorf("the home folder has no skill %.70q: `peep skill list` shows where each is from", repo.Shown(name))
	}
	work, err := sh.scratch()
	if err != nil {
		return err
	}
	err = s.moveTo(filepath.Join(work, "old"))
	for group := path.Dir(s.folder); group != "."; group = path.Dir(group) {
		if err == nil {
			_ = os.Remove(filepath.Join(sh.dir, group)) // only if empty, when it would count as a broken skill
		}
	}
	return cmp.Or(err, safefile.SyncFolder(sh.dir), os.RemoveAll(work))
}

func (s skill) moveTo(to string) error {
	for group := path.Dir(s.folder); group != "."; group = path.Dir(group) {
		if _, err := os.Readlink(filepath.Join(s.shelf.dir, group)); err == nil {
			return fmt.Errorf("the skill %s is in a folder that skills/%s only links to: change it there, or remove the link", s.name, group)
		}
	}
	return os.Rename(s.baseDir(), to)
}

// scratch makes such a folder, and clears away those that a power cut left.
func (sh *shelf) scratch() (string, error) {
	if err := os.MkdirAll(sh.dir, 0o700); err != nil {
		return "", err
	}
	left, _ := fs.Glob(sh.folder, scratch) // the pattern is sound
	for _, name := range left {
		if info, err := fs.Stat(sh.folder, name); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(sh.dir, name)) // it is in nobody's way
		}
	}
	return os.MkdirTemp(sh.dir, scratch)
}

func named(skills []skill, name string) (skill, bool) {
	i := slices.IndexFunc(skills, func(s skill) bool { return s.folder != "" && strings.EqualFold(s.name, strings.TrimSpace(name)) })
	if i < 0 {
		return skill{}, false
	}
	return skills[i], true
}
