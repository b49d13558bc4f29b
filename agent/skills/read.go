package skills

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/textfile"
)

const maxListed = 40 // of a skill's files and folders

type readArgs struct {
	Name string `need:""`
	File string
}

// read is the tool.
func (p *plugin) read(_ context.Context, call agent.Call, args readArgs) (text string, _ error) {
	usable, out := p.find(call.From.Level)
	if s, ok := named(usable, args.Name); ok {
		err := s.within(func(files fs.FS) (err error) {
			text, err = s.read(files, args.File)
			return err
		})
		return text, err
	}
	if s, ok := named(out, args.Name); ok {
		return "", fmt.Errorf("the skill %s %s", s.name, s.excuse())
	}
	var names []string
	for _, s := range usable {
		if !s.unlisted {
			names = append(names, s.name)
		}
	}
	return "", fmt.Errorf("there is no skill %.70q: choose one of %s", args.Name, strings.Join(names, ", "))
}

func (s skill) read(files fs.FS, name string) (string, error) {
	name = path.Clean(strings.TrimPrefix(name, s.baseDir()+"/"))
	if name == "." || strings.EqualFold(name, "SKILL.md") {
		return s.instructions(files)
	}
	// Hidden files are where skills keep their keys, and ".." is one of them.
	if !slices.ContainsFunc(strings.Split(name, "/"), hidden) {
		if name, _, err := layer.Find(files, name); err == nil {
			text, err := textfile.Read(files, name, maxFile)
			if strings.ContainsRune(text, 0) {
				return "", fmt.Errorf("%s is not text, so it cannot be read", name)
			}
			return text, err
		}
	}
	return "", fmt.Errorf("the skill %s has no file %.100q: leave file out to see what it has", s.name, name)
}

// instructions are the skill's body and the names of its other files.
func (s skill) instructions(files fs.FS) (string, error) {
	own, _, err := layer.Find(files, "SKILL.md")
	if err != nil {
		return "", err
	}
	doc, err := s.parse(files, own)
	if err != nil {
		return "", err
	}
	text := strings.TrimSpace(fmt.Sprintf("# Skill: %s\n%s\n\n%s", s.name, doc.description, doc.body))
	if others := slices.DeleteFunc(list(files), func(name string) bool { return name == own }); len(others) > 0 {
		text += "\n\nIts files, which this tool also reads: " + strings.Join(others, ", ")
		if s.shelf.dir != "" { // a skill names its scripts from its own folder, and a shell starts elsewhere
			text += "\nA shell finds them in " + s.baseDir()
		}
	}
	return text, nil
}

// list names files, the nearest first, so that a tree of libraries crowds out none that matter.
func list(files fs.FS) (names []string) {
	for dirs, i := []string{"."}, 0; i < min(len(dirs), maxListed) && len(names) < maxListed; i++ {
		entries, _ := fs.ReadDir(files, dirs[i]) // what cannot be listed cannot be offered
		for _, e := range entries {
			switch name := path.Join(dirs[i], e.Name()); {
			case hidden(e.Name()):
			case e.IsDir():
				dirs = append(dirs, name)
			default:
				names = append(names, name)
			}
		}
	}
	return names[:min(len(names), maxListed)]
}
