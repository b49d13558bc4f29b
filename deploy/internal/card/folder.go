package card

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"example.com/peep/internal/safefile"
)

// Open reads a boot partition that is mounted.
func Open(dir string) (*Card, error) { return open(folder(dir), dir) }

type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) list(dir string) (names []string, _ error) {
	entries, err := os.ReadDir(f.path(dir))
	if err != nil {
		return nil, fmt.Errorf("%w: name the folder where the card's bootfs is mounted. Imager ejects a card, so plug it in again", err)
	}
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names, nil
}

func (f folder) read(name string) ([]byte, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxText+1))
}

// write zeroes a file with secrets once it is replaced.
func (f folder) write(name string, data []byte) error {
	if !holdsSecrets(name) {
		return safefile.Write(f.path(name), data, 0o600)
	}
	old, err := os.OpenFile(f.path(name), os.O_WRONLY, 0)
	if err != nil { // nothing to zero
		return safefile.Write(f.path(name), data, 0o600)
	}
	defer old.Close()
	if err := safefile.Write(f.path(name), data, 0o600); err != nil {
		return err
	}
	info, err := old.Stat()
	if err != nil {
		return err
	}
	_, err = old.Write(make([]byte, info.Size()))
	return cmp.Or(err, old.Sync())
}

func (f folder) remove(name string) error { return os.Remove(f.path(name)) }
