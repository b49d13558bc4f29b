package main

import (
	"bytes"
	"debug/buildinfo"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

const docs = "share/doc/peep/"

//go:embed files/peep.1
var manual []byte

// contents is what goes under a prefix such as /usr/local.
func contents(binary []byte) (tree, error) {
	// The scripts know nothing but the name: they ask peep for the rest.
	var bash, zsh, fish bytes.Buffer
	peep := &cobra.Command{Use: "peep"}
	notices, err := licences(binary)
	err = errors.Join(err, peep.GenBashCompletionV2(&bash, true), peep.GenZshCompletion(&zsh), peep.GenFishCompletion(&fish, true))
	files := tree{
		"bin/peep":                                  binary,
		"share/man/man1/peep.1.gz":                  compressed(manual),
		"share/bash-completion/completions/peep":    bash.Bytes(),
		"share/zsh/site-functions/_peep":            zsh.Bytes(),
		"share/fish/vendor_completions.d/peep.fish": fish.Bytes(),
		docs + "notices.gz":                         compressed(notices),
	}
	pages, _ := filepath.Glob("docs/*.md")
	for _, name := range append(pages, "README.md", "LICENSE") {
		text, unread := os.ReadFile(name)
		files[docs+filepath.ToSlash(name)], err = text, errors.Join(err, unread)
	}
	return files, err
}

// licences gathers those of Go and of each module in the binary, since most ask to go along with it.
func licences(binary []byte) ([]byte, error) {
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return nil, err
	}
	home := "."
	if main, err := os.Stat(os.Getenv("PEEP_MAIN")); err == nil && main.IsDir() { // its module may need more than peep does
		home = os.Getenv("PEEP_MAIN")
	}
	list := []string{"list", "-C", home, "-m", "-f", "{{.Path}} {{.Version}}\t{{.Dir}}"}
	for _, module := range info.Deps {
		list = append(list, module.Path)
	}
	modules, err := exec.Command("go", list...).Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	var all []byte
	for line := range strings.Lines(info.GoVersion + "\t" + string(goroot) + string(modules)) {
		name, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		all = fmt.Appendf(all, "======== %s\n\n", name)
		for _, e := range entries {
			upper := strings.ToUpper(e.Name())
			if e.IsDir() || !strings.Contains(upper, "LICEN") && !strings.HasPrefix(upper, "COPYING") && !strings.HasPrefix(upper, "NOTICE") {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, e.Name()))
			if err != nil {
				return nil, err
			}
			all = fmt.Appendf(all, "%s\n", text)
		}
	}
	return all, nil
}
