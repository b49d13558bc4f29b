package child

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"example.com/peep/agent"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/textfile"
)

const personaFile = "CHILD.md"

//go:embed persona.md
var builtin string

// persona is the parent's file, or else the built-in text. It also keeps the health list true.
func (p *plugin) persona() string {
	own, err := readPersona(os.DirFS(p.host.Device.Home))
	condition, detail := agent.OK, "on for "+cmp.Or(strings.Join(p.config.Channels, ", "), "nobody")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		condition, detail = agent.Failed, fmt.Sprintf("the built-in persona stands in for %s (%v): make that a text file that peep may read", personaFile, err)
	} else if garbled := textfile.Check(own); garbled != nil {
		detail += fmt.Sprintf("; %s has lost some letters, as %v", personaFile, garbled)
	}
	p.host.Report(name, condition, detail)
	own = strings.TrimSpace(strings.ToValidUTF8(own, "\uFFFD"))
	blanks := strings.NewReplacer("{name}", cmp.Or(p.config.Name, "a child"), "{age}", strconv.Itoa(p.config.Age))
	return blanks.Replace(strings.TrimSpace(cmp.Or(own, builtin)))
}

func readPersona(home fs.FS) (string, error) {
	_, text, err := layer.Read(home, personaFile, layer.MaxChild)
	if err != nil || strings.ContainsRune(text, 0) {
		return "", cmp.Or(err, errors.New("it holds binary data"))
	}
	return text, nil
}
