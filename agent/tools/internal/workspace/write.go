package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

// draft has a fixed name, so that what a power cut leaves goes with the next write.
const draft = ".peep-draft"

func (f *Files) write(root *os.Root, p Path, text string) error {
	if len(text) > maxFile {
		return fmt.Errorf("%s would be larger than %d KiB: split it", p, maxFile>>10)
	}
	perm, growth, added := fs.FileMode(0o600), int64(len(text)), 1+strings.Count(p.name, "/")
	if info, err := root.Lstat(p.name); err == nil {
		if err := plain(p, info); err != nil {
			return err
		}
		perm, growth, added = info.Mode().Perm(), growth-info.Size(), 0
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if p.folder != top && (growth > 0 || added > 0) {
		if err := room(root, f.Quota-growth, maxEntries-added); errors.Is(err, errFull) {
			return fmt.Errorf("no room for %s (the limit is %d MiB in %d files): delete something, or raise files.quota", p, f.Quota>>20, maxEntries)
		} else if err != nil {
			return err
		}
	}
	return replace(root, p.name, text, perm)
}

var errFull = errors.New("over the quota")

// room returns errFull if root holds more than so many bytes or entries.
func room(root *os.Root, bytes int64, entries int) error {
	return fs.WalkDir(root.FS(), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return nil // what cannot be read, such as lost+found, was not written here
		}
		if info, err := e.Info(); err == nil && info.Mode().IsRegular() {
			bytes -= info.Size()
		}
		if name != "." {
			entries--
		}
		if bytes < 0 || entries < 0 {
			return errFull
		}
		return nil
	})
}

// replace is safefile.Write within a root: a power cut leaves the old text or the new.
func replace(root *os.Root, name, text string, perm fs.FileMode) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	temp := path.Join(path.Dir(name), draft)
	_ = root.Remove(temp) // if it stays, O_EXCL says so
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(temp))
	}
	return syncFolders(root, name)
}

// syncFolders syncs each folder on the way to name, as any of them may be new.
func syncFolders(root *os.Root, name string) error {
	for name != "." {
		name = path.Dir(name)
		dir, err := root.Open(name)
		if err != nil {
			return err
		}
		if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
			return err
		}
	}
	return nil
}
