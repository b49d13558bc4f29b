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
	"time"

	"example.com/peep/deploy/internal/payload"
	"example.com/peep/internal/safefile"
)

// Restore swaps the home folder for a backup's, and back if peep does not start with that.
func (s *System) Restore(ctx context.Context, from io.Reader) error {
	end, err := s.begin()
	if err != nil {
		return err
	}
	defer end()
	defer os.RemoveAll(s.path(incoming))
	if err := s.unpack(ctx, from); err != nil {
		return fmt.Errorf("the backup cannot be restored: %w (nothing was changed)", err)
	}
	if err := errors.Join(os.RemoveAll(s.path(replaced)), s.do(ctx, "systemctl stop peep")); err != nil {
		return errors.Join(err, s.restart(ctx, false))
	}
	if err := s.swap(incoming, replaced); err != nil {
		return errors.Join(err, s.restart(ctx, false))
	}
	if err := s.restart(ctx, false); err != nil {
		s.say("put back the home folder as it was")
		return errors.Join(err, s.do(ctx, "systemctl stop peep"), s.swap(replaced, incoming), s.restart(ctx, false))
	}
	s.say("peep is running with the backup. What it had before is in %s, until the next restore.", replaced)
	config, err := s.Config()
	if err != nil {
		return err
	}
	lines, _ := config.BootLines() // they were checked
	return s.putBootLines(lines)
}

func (s *System) unpack(ctx context.Context, from io.Reader) error {
	spool, err := s.spool()
	if err != nil {
		return err
	}
	defer spool.Close()
	size, err := io.Copy(spool, io.LimitReader(from, maxBackup))
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(spool, size)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(s.path(incoming)); err != nil {
		return err
	}
	service, _ := s.account(user)
	home, err := openFolder(s.path(incoming), service)
	if err != nil {
		return err
	}
	defer home.Close()
	err = EachFile(archive, func(file *zip.File, content io.Reader) error {
		if !fs.ValidPath(file.Name) {
			return errors.New("that is no path within a home folder")
		}
		if err := home.write(file.Name, content, file.Mode().Perm()|0o600); err != nil {
			return err
		}
		return home.Chtimes(file.Name, time.Time{}, file.Modified)
	})
	if err != nil {
		return err
	}
	files, err := s.read(incoming, payload.ConfigFile, payload.SecretsFile)
	if err != nil {
		return err
	}
	return s.check(ctx, s.path(launcher), incoming, files)
}

// swap makes one folder the home folder, and gives that another name.
func (s *System) swap(in, out string) error {
	if err := os.Rename(s.path(Home), s.path(out)); err != nil {
		return err
	}
	if err := os.Rename(s.path(in), s.path(Home)); err != nil {
		return errors.Join(err, os.Rename(s.path(out), s.path(Home)))
	}
	return safefile.SyncFolder(s.path(path.Dir(Home)))
}
