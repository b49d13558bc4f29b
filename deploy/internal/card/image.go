package card

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/peep/internal/safefile"
)

const sector = 512

// An Image is a copy of a disk image, which has no name of its own until it is kept.
type Image struct {
	*Card
	draft *os.File
	to    string
}

// CopyImage copies an .img or .img.xz, and reads the copy's boot partition. The original is only read.
func CopyImage(ctx context.Context, from, to string) (_ *Image, err error) {
	if _, err := exec.LookPath("mcopy"); err != nil {
		return nil, errors.New("changing an image needs mtools, which is not installed: `sudo apt install mtools`, or `brew install mtools`")
	}
	original, err := os.Open(from)
	if err != nil {
		return nil, err
	}
	defer original.Close()
	if err := checkTarget(original, to); err != nil {
		return nil, err
	}
	draft, err := os.CreateTemp(filepath.Dir(to), ".peep-image-*") // of mode 0600, as it will hold secrets
	if err != nil {
		return nil, fmt.Errorf("%w: name a place for the copy with OUT= or --out", err)
	}
	im := &Image{draft: draft, to: to}
	defer func() {
		if err != nil {
			im.Close()
		}
	}()
	start, err := im.fill(ctx, original)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	im.Card, err = open(mtools{ctx, draft, start}, "the first partition of "+from)
	return im, err
}

// checkTarget lets the copy replace only another image.
func checkTarget(original *os.File, to string) error {
	old, err := os.Stat(to)
	if err != nil {
		return nil // there is none, or the rename will say why not
	}
	if source, err := original.Stat(); err == nil && old.Mode().IsRegular() && !os.SameFile(source, old) {
		table, _ := folder("").read(to)
		if start, _ := partitions(table); start > 0 || old.Size() == 0 {
			return nil
		}
	}
	return fmt.Errorf("the copy would overwrite %s, which is the original or no image file: give another name with OUT= or --out", to)
}

// partitions reads a master boot record: where the first starts, if it is FAT, and where the last ends.
func partitions(table []byte) (start, end int64) {
	fat := []byte{0x4, 0x6, 0xb, 0xc, 0xe}
	if len(table) < sector || string(table[510:sector]) != "\x55\xaa" || !slices.Contains(fat, table[450]) {
		return 0, 0
	}
	at := func(i int) int64 { return int64(binary.LittleEndian.Uint32(table[i:])) * sector }
	for entry := 446; entry < 510; entry += 16 {
		end = max(end, at(entry+8)+at(entry+12))
	}
	return at(446 + 8), end
}

// fill unpacks the original into the draft, and gives the start of the boot partition.
func (im *Image) fill(ctx context.Context, original *os.File) (int64, error) {
	magic := make([]byte, 6)
	if _, _ = original.ReadAt(magic, 0); string(magic) != "\xfd7zXZ\x00" { // a file too short for it fails below
		return im.copy(ctx, original)
	}
	var complaint strings.Builder
	xz := exec.CommandContext(ctx, "xz", "-dc")
	xz.Stdin, xz.Stderr = original, &complaint
	unpacked, err := xz.StdoutPipe()
	if err = cmp.Or(err, xz.Start()); err != nil {
		return 0, fmt.Errorf("unpacking it needs xz (%w): `sudo apt install xz-utils`, or `brew install xz`", err)
	}
	start, err := im.copy(ctx, unpacked)
	unpacked.Close()
	if failed := xz.Wait(); failed != nil && (err == nil || xz.ProcessState.Exited()) {
		return 0, fmt.Errorf("it cannot be unpacked (%.200s): download it again", strings.TrimSpace(complaint.String()))
	}
	return start, err
}

// copy leaves holes for zeros, which are half of an image.
func (im *Image) copy(ctx context.Context, from io.Reader) (start int64, _ error) {
	block, zeros := make([]byte, 1<<20), make([]byte, 1<<20)
	var size, end int64
	for ctx.Err() == nil {
		n, err := io.ReadFull(from, block)
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if size == 0 {
			if start, end = partitions(block[:n]); start == 0 {
				return 0, errors.New("this is not a disk image that starts with a FAT partition: give Raspberry Pi OS's .img or .img.xz")
			}
		}
		if err != nil && !last {
			return 0, err
		}
		if !bytes.Equal(block[:n], zeros[:n]) {
			if _, err := im.draft.WriteAt(block[:n], size); err != nil {
				return 0, fmt.Errorf("%w: the copy needs up to %d MiB: make room, or put it elsewhere with OUT= or --out", err, end>>20)
			}
		}
		if size += int64(n); last && size < end {
			return 0, fmt.Errorf("it is cut short, at %d of %d MiB: download it again", size>>20, end>>20)
		} else if last {
			return start, im.draft.Truncate(size)
		}
	}
	return 0, ctx.Err()
}

// Keep gives the copy its name.
func (im *Image) Keep() error {
	if err := im.draft.Sync(); err != nil {
		return err
	}
	if err := os.Rename(im.draft.Name(), im.to); err != nil {
		return err
	}
	return safefile.SyncFolder(filepath.Dir(im.to))
}

// Close deletes a copy that was not kept.
func (im *Image) Close() {
	im.draft.Close()
	os.Remove(im.draft.Name())
}
