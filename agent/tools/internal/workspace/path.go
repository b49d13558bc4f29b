// Package workspace is the part of the home folder that a model may touch: the
// folder workspace/, and under the name self/ the files that instruct peep.
//
// [Locate] alone decides where a name leads, and reads no disk, so the [Path]
// that a yes was given for is the one that is changed.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/peep/internal/layer"
)

const (
	work   = "workspace"
	skills = "skills"
	top    = "." // the home folder, of which only the instructions show

	maxPath = 255
)

var instructions = []string{"AGENTS.md", "HEARTBEAT.md", "IDENTITY.md", "SOUL.md", "TOOLS.md"}

// Path is a name within a folder that it cannot leave.
type Path struct{ folder, name string }

// Locate finds where a name leads. The fixed names may be in any letter case.
func Locate(name string) (Path, error) {
	clean := path.Clean(strings.TrimSpace(name))
	if len(clean) > maxPath || strings.ContainsFunc(clean, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return Path{}, fmt.Errorf("%.40q cannot be a path: use at most %d bytes of printable text", name, maxPath)
	}
	if !filepath.IsLocal(clean) {
		return Path{}, fmt.Errorf("%s is outside the workspace: give a path such as notes/ideas.md", clean)
	}
	first, rest, _ := strings.Cut(clean, "/")
	if !strings.EqualFold(first, "self") {
		return Path{work, clean}, nil
	}
	if rest == "" {
		return Path{top, "."}, nil
	}
	if file := instruction(rest); file != "" {
		return Path{top, file}, nil
	}
	if second, rest, _ := strings.Cut(rest, "/"); strings.EqualFold(second, skills) {
		return Path{skills, path.Clean(rest)}, nil
	}
	return Path{}, fmt.Errorf("%s is out of reach: self/ has only %s and skills/", clean, strings.Join(instructions, ", "))
}

// instruction is the usual spelling of one of the instructions, or "" for any other name.
func instruction(name string) string {
	if i := slices.IndexFunc(instructions, func(file string) bool { return strings.EqualFold(file, name) }); i >= 0 {
		return instructions[i]
	}
	return ""
}

// asSaved spells one of the instructions as the file that peep reads is spelt.
func (p Path) asSaved(home string) Path {
	if p.folder == top {
		p.name, _, _ = layer.Find(os.DirFS(home), p.name) // whoever uses it meets any fault
	}
	return p
}

// Self reports whether the path is among peep's own instructions.
func (p Path) Self() bool { return p.folder != work }

// String is the path's one spelling.
func (p Path) String() string {
	if p.Self() {
		return path.Join("self", p.folder, p.name)
	}
	return p.name
}

// Dir returns the workspace of a home folder, making it if need be.
func Dir(home string) (string, error) { return makeFolder(home, work) }

// makeFolder takes no link for a folder: it could lead to the config, or give
// the skills a second name that needs no yes.
func makeFolder(home, name string) (string, error) {
	dir := filepath.Join(home, name)
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s in the home folder is a link or a file: the owner must make it a plain folder", name)
	}
	return dir, err
}

// open gives the root that confines p.
func (p Path) open(home string) (*os.Root, error) {
	if p.folder != top {
		dir, err := makeFolder(home, p.folder)
		if err != nil {
			return nil, err
		}
		return os.OpenRoot(dir)
	}
	// The config is within this root, so a link could reach it.
	if _, err := os.Readlink(filepath.Join(home, p.name)); err == nil && p.name != "." {
		return nil, fmt.Errorf("%s is a link: the owner must make it a plain file", p)
	}
	return os.OpenRoot(home)
}
