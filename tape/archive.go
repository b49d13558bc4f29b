package tape

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/peep/internal/safefile"
)

const archiveExt = ".jsonl.gz"

// archiveDraft is the archive that is being written, which no *.jsonl.gz matches.
func (f *File) archiveDraft() string { return filepath.Join(f.archives, "unfinished") }

// archive is an export under way, compressed.
type archive struct {
	file     *os.File
	buffered *bufio.Writer
	zipped   *gzip.Writer
	out      *json.Encoder
}

func (f *File) newArchive() (*archive, error) {
	if err := os.MkdirAll(f.archives, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(f.archiveDraft(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	a := &archive{file: file, buffered: bufio.NewWriterSize(file, 64<<10)}
	a.zipped = gzip.NewWriter(a.buffered)
	a.out = newEncoder(a.zipped)
	return a, nil
}

// keep makes the archive safe from a power cut, under its lasting name.
func (a *archive) keep(path string) error {
	if err := cmp.Or(a.zipped.Close(), a.buffered.Flush(), a.file.Sync()); err != nil {
		return err
	}
	if err := os.Rename(a.file.Name(), path); err != nil {
		return err
	}
	return cmp.Or(safefile.SyncFolder(filepath.Dir(path)), safefile.SyncFolder(filepath.Dir(filepath.Dir(path))))
}

// close drops an archive that was not kept.
func (a *archive) close() {
	_ = a.file.Close()
	_ = os.Remove(a.file.Name())
}

func (f *File) listArchives() (paths []string, err error) {
	names, err := fs.Glob(os.DirFS(f.archives), "*"+archiveExt)
	for _, name := range names {
		paths = append(paths, filepath.Join(f.archives, name))
	}
	return paths, err
}

func readArchive(ctx context.Context, path string, visit func(Entry) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var stopped error
	err = eachLine(file, func(e Entry, _ []byte) error {
		if stopped = context.Cause(ctx); stopped == nil {
			stopped = visit(e)
		}
		return stopped
	})
	if err != nil && stopped == nil {
		return fmt.Errorf("the archive %s is damaged (%w): restore or delete it", path, err)
	}
	return err
}

// editArchive replaces an archive with what edit leaves of it.
func (f *File) editArchive(ctx context.Context, path string, edit func(Entry) (Entry, bool)) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if err := mayReplace(path, info.Size()); err != nil {
		return err
	}
	a, err := f.newArchive()
	if err != nil {
		return err
	}
	defer a.close()
	err = readArchive(ctx, path, func(e Entry) error {
		if e, stays := edit(e); stays {
			return a.out.Encode(e)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return a.keep(path)
}
