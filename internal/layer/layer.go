// Package layer has what the plugins share that make a prompt's layers from a
// user's files.
package layer

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sort"
	"strings"
	"syscall"

	"example.com/peep/agent"
	"example.com/peep/internal/textfile"
	"example.com/peep/internal/tokens"
)

// Style names the layer that closes the system prompt.
const Style = "style"

// Context is the size of the model's context in tokens. Ask at each turn: the
// model's plugin may be set up later, and may learn better.
func Context(host *agent.Host) int {
	if limit, ok := agent.Lookup[tokens.Limit](host); ok {
		return limit()
	}
	return 32000
}

// Clip shortens text to at most room tokens. It keeps whole lines, unless that
// would waste half of the room.
func Clip(text string, room int) string {
	if tokens.Text(text) <= room {
		return text
	}
	runes := []rune(text)
	text = string(runes[:sort.Search(len(runes), func(n int) bool { return tokens.Text(string(runes[:n+1])) > room })])
	if end := strings.LastIndexByte(text, '\n'); end > len(text)/2 {
		return text[:end]
	}
	return text
}

// Find looks in a folder for a regular file of that name, in any letter case.
// Reading anything else, such as a pipe, could hold up a turn for good.
func Find(folder fs.FS, name string) (string, fs.FileInfo, error) {
	info, err := fs.Stat(folder, name)
	if errors.Is(err, syscall.ENOTDIR) { // a file has the name of its folder
		return name, nil, fs.ErrNotExist
	} else if errors.Is(err, fs.ErrNotExist) {
		if spelt := spell(folder, ".", name); spelt != "" {
			name = spelt
			if info, err = fs.Stat(folder, name); errors.Is(err, fs.ErrNotExist) {
				err = fmt.Errorf("%s is a link that leads nowhere", name)
			}
		}
	}
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	return name, info, err
}

// spell gives a path below dir as the folder spells it, or "".
func spell(folder fs.FS, dir, name string) string {
	first, rest, nested := strings.Cut(name, "/")
	entries, _ := fs.ReadDir(folder, dir) // without a list, it is simply missing
	for _, e := range entries {
		if !strings.EqualFold(e.Name(), first) {
			continue
		}
		found := path.Join(dir, e.Name())
		if !nested {
			return found
		}
		if info, err := fs.Stat(folder, found); err == nil && info.IsDir() {
			if spelt := spell(folder, found, rest); spelt != "" {
				return spelt
			}
		}
	}
	return ""
}

// The most bytes of two files that one plugin reads and another lets the owner edit.
const (
	MaxHeartbeat = 8 << 10
	MaxChild     = 16 << 10
)

// Read is [Find] and then [textfile.Read]. It also gives the name that was found.
func Read(folder fs.FS, name string, limit int) (found, text string, err error) {
	if found, _, err = Find(folder, name); err == nil {
		text, err = textfile.Read(folder, found, limit)
	}
	return found, text, err
}

// Report sets a part's line in the health list: failed if it has faults, and
// with its notes after them. A part that never had either is not listed.
func Report(host *agent.Host, part string, faults, notes []string) {
	const most = 5
	lines := slices.Concat(faults, notes)
	if len(lines) == 0 && !slices.ContainsFunc(host.Status().Health, func(h agent.Health) bool { return h.Part == part }) {
		return
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	condition := agent.OK
	if len(faults) > 0 {
		condition = agent.Failed
	}
	host.Report(part, condition, strings.Join(lines, "; "))
}
