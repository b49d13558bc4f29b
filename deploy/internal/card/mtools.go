package card

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// mtools changes a FAT partition inside a file, which mounting could do only for root.
type mtools struct {
	ctx   context.Context
	image *os.File
	start int64
}

func (m mtools) run(in []byte, program string, args ...string) ([]byte, error) {
	// From its folder, since mtools gives a meaning to characters that a path may have.
	dir, file := filepath.Split(m.image.Name())
	cmd := exec.CommandContext(m.ctx, program, append([]string{"-i", fmt.Sprint(file, "@@", m.start)}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "MTOOLS_SKIP_CHECK=1")
	var complaint strings.Builder
	cmd.Stdin, cmd.Stderr = bytes.NewReader(in), &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s, on the image's boot partition: %.200s (%w)", program, strings.Join(strings.Fields(complaint.String()), " "), err)
	}
	return out, nil
}

func (m mtools) list(dir string) (names []string, _ error) {
	out, err := m.run(nil, "mdir", "-a", "-b", "::"+path.Join("/", dir))
	for line := range strings.Lines(string(out)) {
		names = append(names, path.Base(strings.TrimSpace(line)))
	}
	return names, err
}

func (m mtools) read(name string) ([]byte, error) { return m.run(nil, "mtype", "::/"+name) }

// write reads back, since mcopy reports success for an input that it had no room to finish.
func (m mtools) write(name string, data []byte) error {
	if holdsSecrets(name) {
		if err := m.zero(name); err != nil {
			return err
		}
	}
	if _, err := m.run(data, "mcopy", "-o", "-", "::/"+name); err != nil {
		return err
	}
	stored, err := m.read(name)
	if err == nil && !bytes.Equal(stored, data) {
		return errors.New("it did not fit")
	}
	return err
}

func (m mtools) remove(name string) error {
	_, err := m.run(nil, "mdel", "::/"+name)
	return err
}

// zero overwrites a file's clusters in the image, since mtools writes nothing in place.
func (m mtools) zero(name string) error {
	if names, err := m.list("."); err != nil || !matches(names, name) {
		return err
	}
	chain, err := m.run(nil, "mshowfat", "::/"+name) // such as <3-10> <20>
	if err != nil {
		return err
	}
	boot := make([]byte, sector)
	if _, err := m.image.ReadAt(boot, m.start); err != nil {
		return err
	}
	data, size := clusters(boot)
	zeros := make([]byte, size)
	for _, run := range regexp.MustCompile(`<(\d+)-?(\d*)>`).FindAllStringSubmatch(string(chain), -1) {
		first, _ := strconv.ParseInt(run[1], 10, 64)
		last, _ := strconv.ParseInt(cmp.Or(run[2], run[1]), 10, 64)
		for n := max(first, firstCluster); n <= last; n++ {
			if _, err := m.image.WriteAt(zeros, m.start+data+(n-firstCluster)*size); err != nil {
				return err
			}
		}
	}
	return nil
}

const firstCluster = 2

// clusters reads from a FAT boot sector where they start and how large each is, in bytes.
func clusters(boot []byte) (start, size int64) {
	word := func(at int) int64 { return int64(binary.LittleEndian.Uint16(boot[at:])) }
	sectorSize, reserved, tables, rootEntries := word(11), word(14), int64(boot[16]), word(17)
	tableSize := cmp.Or(word(22), word(36)|word(38)<<16) // FAT32 has the second
	return (reserved+tables*tableSize)*sectorSize + 32*rootEntries, int64(boot[13]) * sectorSize
}
