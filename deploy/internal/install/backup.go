package install

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

const (
	backupMark = "peep backup 1" // the archive's comment
	incoming   = Home + ".incoming"
	replaced   = Home + ".before-restore"

	maxBackup      = 64 << 30
	maxBackupFiles = 200_000
)

// derived files are made again by the service, and would not match a restored tape.
var derived = []string{"tape.db.snapshot", "tape.db.damaged", "good"}

// Backup writes the home folder as a zip archive. The service is stopped while
// that is packed, so that the tape is whole, but not while it travels.
func (s *System) Backup(ctx context.Context, to io.Writer) error {
	end, err := s.begin()
	if err != nil {
		return err
	}
	defer end()
	spool, err := s.spool()
	if err != nil {
		return err
	}
	defer spool.Close()
	resume := s.active(ctx)
	if err := s.do(ctx, "systemctl stop peep"); err != nil {
		return err
	}
	if err = s.pack(spool); err != nil {
		err = errors.Join(fmt.Errorf("the backup could not be packed on the board: %w", err), spool.Truncate(0))
	}
	if resume {
		err = errors.Join(err, s.do(ctx, "systemctl start peep"))
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(to, io.NewSectionReader(spool, 0, maxBackup))
	return err
}

// spool is a file with no name. /tmp may be in memory, of which a board has little.
func (s *System) spool() (*os.File, error) {
	file, err := os.CreateTemp(s.path(path.Dir(Home)), ".peep-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

func (s *System) pack(to io.Writer) error {
	home, err := os.OpenRoot(s.path(Home))
	if err != nil {
		return err
	}
	defer home.Close()
	archive := zip.NewWriter(to)
	err = fs.WalkDir(home.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		top, _, _ := strings.Cut(name, "/")
		if err != nil || slices.Contains(derived, top) {
			return err
		}
		info, err := home.Stat(name)
		if err != nil && entry.Type() == fs.ModeSymlink || err == nil && !info.Mode().IsRegular() {
			return nil // a folder, the socket, or a link that leads out
		}
		file, err := home.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
		header.SetMode(info.Mode())
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = io.Copy(w, file)
		}
		return err
	})
	return errors.Join(err, archive.SetComment(backupMark), archive.Close())
}

// EachFile reads a backup, and refuses any other archive.
func EachFile(archive *zip.Reader, take func(*zip.File, io.Reader) error) error {
	if archive.Comment != backupMark {
		return errors.New("it is not a backup of peep's")
	}
	var size uint64
	for i, file := range archive.File {
		if size += min(file.UncompressedSize64, maxBackup+1); size > maxBackup || i >= maxBackupFiles {
			return fmt.Errorf("it has more than %d GiB or %d files", maxBackup>>30, maxBackupFiles)
		} else if file.Mode().IsDir() {
			continue
		}
		content, err := file.Open()
		if err == nil {
			err = errors.Join(take(file, content), content.Close())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}
