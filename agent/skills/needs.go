package skills

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// needs are what a skill requires of the machine.
type needs struct{ os, bins, anyBins, env, config []string }

func (n *needs) add(scope any) {
	requires := field(scope, "requires")
	n.os = slices.Concat(n.os, words(field(scope, "os")), words(field(requires, "os")))
	n.bins = append(n.bins, words(field(requires, "bins"))...)
	n.anyBins = append(n.anyBins, words(field(requires, "anyBins"))...)
	n.env = append(n.env, words(field(requires, "env"))...)
	n.config = append(n.config, words(field(requires, "config"))...)
}

// lacking names what is not there now, or is empty.
func (n needs) lacking() string {
	var lacks []string
	if len(n.os) > 0 && !slices.ContainsFunc(n.os, isThisSystem) {
		lacks = append(lacks, "the system "+strings.Join(n.os, " or "))
	}
	for _, name := range n.bins {
		if !isInstalled(name) {
			lacks = append(lacks, "the program "+name)
		}
	}
	if len(n.anyBins) > 0 && !slices.ContainsFunc(n.anyBins, isInstalled) {
		lacks = append(lacks, "the program "+strings.Join(n.anyBins, " or "))
	}
	for _, name := range n.env {
		if os.Getenv(name) == "" {
			name, _, _ = strings.Cut(name, "=") // a value is not for the health list
			lacks = append(lacks, "the variable "+name)
		}
	}
	for _, key := range n.config {
		lacks = append(lacks, "OpenClaw's setting "+key)
	}
	return fmt.Sprintf("%.200s", strings.Join(lacks, ", "))
}

func isThisSystem(name string) bool {
	name = strings.ToLower(name)
	return name == runtime.GOOS || map[string]string{"macos": "darwin", "win32": "windows"}[name] == runtime.GOOS
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
