package prompt

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/order"
	"example.com/peep/internal/textfile"
	"example.com/peep/internal/tokens"
)

const (
	share   = 4        // the files together get a quarter of the context
	maxFile = 64 << 10 // bytes that are read of each
	cutMark = "\n[The rest is left out.]"
)

// file is one of the home folder's files that shape peep.
type file struct {
	name, about string
	private     bool // kept from guests
	text        string
	cut         bool
	garbled     error // where it is not UTF-8
}

var known = []file{
	{name: "AGENTS.md", about: "Your instructions"},
	{name: "IDENTITY.md", about: "Who you are; a name here goes before \"peep\""}, // OpenClaw's
	{name: "SOUL.md", about: "Your character"},
	{name: "TOOLS.md", about: "Notes on your tools", private: true}, // OpenClaw's, and often a list of the house's hosts
	{name: "USER.md", about: "About the user", private: true},
	{name: "MEMORY.md", about: "What you remember", private: true},
	{name: layer.NestedMemory, about: "What you remember", private: true},
}

func (f *file) layer() agent.Layer {
	text := fmt.Sprintf("# %s (%s)\n%s", f.about, f.name, f.text)
	if f.cut {
		text += cutMark
	}
	return agent.Layer{Name: f.name, Text: text + layer.Glossary(f.text)}
}

// readFiles gives those that say something, and tells the health list what it
// had to leave out. They are small, so each turn reads them anew.
func (p *plugin) readFiles() (files []*file) {
	var faults, notes []string
	for _, f := range known {
		switch err := f.read(os.DirFS(p.host.Device.Home)); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			faults = append(faults, fmt.Sprintf("%s is skipped (%v): make it a text file that peep may read", f.name, err))
		case f.text != "":
			files = append(files, &f)
		}
	}
	fit(files, layer.Context(p.host)/share)
	for _, f := range files {
		if f.garbled != nil {
			notes = append(notes, fmt.Sprintf("%s has lost some letters, as %v", f.name, f.garbled))
		}
		if f.cut {
			notes = append(notes, fmt.Sprintf("%s is cut after %d bytes, as the files get a quarter of the context and %d KiB each at most: shorten it",
				f.name, len(f.text), maxFile>>10))
		}
	}
	layer.Report(p.host, p.Name(), faults, notes)
	return files
}

func (f *file) read(home fs.FS) error {
	name, _, err := layer.Find(home, f.name)
	if err != nil {
		return err
	}
	opened, err := home.Open(name)
	if err != nil {
		return err
	}
	defer opened.Close()
	text, err := io.ReadAll(io.LimitReader(textfile.Reader(opened), maxFile+1))
	if slices.Contains(text, 0) {
		return errors.New("it holds binary data")
	}
	f.cut = len(text) > maxFile
	f.text = textfile.PlainLines(string(text[:min(len(text), maxFile)]))
	if !f.cut { // which may be inside a character
		f.garbled = textfile.Check(f.text)
	}
	f.text = strings.TrimSpace(strings.ToValidUTF8(f.text, "\uFFFD"))
	return err
}

// fit shares room equally, and what a short file does not use goes to the longer.
func fit(files []*file, room int) {
	bySize := slices.Clone(files)
	order.By(bySize, func(a, b *file) int { return cmp.Compare(tokens.Text(a.text), tokens.Text(b.text)) })
	for i, f := range bySize {
		if kept := layer.Clip(f.text, room/(len(files)-i)); kept != f.text {
			f.text, f.cut = kept, true
		}
		room -= tokens.Text(f.text)
	}
}
