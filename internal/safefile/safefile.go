// Package safefile replaces files so that a power cut leaves the old content
// or the new, never a part of either.
package safefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write puts data at path, making its folder if need be.
func Write(path string, data []byte, perm fs.FileMode) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	tmp, err := os.CreateTemp(dir, "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.Write(data)
	if err := errors.Join(err, tmp.Chmod(perm), tmp.Sync(), tmp.Close()); err != nil {
		return err
	}
	if err := os.Rename(tmp.Name(), path); err != nil {
		return err
	}
	return SyncFolder(dir)
}

// SyncFolder makes a rename in dir outlast a power cut.
func SyncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// CheckKind refuses a file that output must not replace: one that has content,
// and does not start as that kind of output does.
func CheckKind(path, kind, magic string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // whoever opens it will meet any fault
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if start, _ := io.ReadAll(io.LimitReader(f, int64(len(magic)))); string(start) != magic {
		return fmt.Errorf("%s exists and is not a %s, so peep will not overwrite it: give another name", path, kind)
	}
	return nil
}
