package install

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// A folder belongs to an account, as does all that is written in it.
type folder struct {
	*os.Root
	owner account
}

func openFolder(dir string, owner account) (folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return folder{}, err
	}
	if err := os.Chown(dir, owner.uid, owner.gid); err != nil {
		return folder{}, err
	}
	root, err := os.OpenRoot(dir)
	return folder{root, owner}, err
}

func (f folder) mkdir(name string) error {
	if _, err := f.Stat(name); err == nil {
		return nil
	}
	if err := f.mkdir(path.Dir(name)); err != nil {
		return err
	}
	return errors.Join(f.Mkdir(name, 0o700), f.Lchown(name, f.owner.uid, f.owner.gid))
}

// write leaves the old content or the new after a power cut.
func (f folder) write(name string, content io.Reader, perm fs.FileMode) error {
	const draft = ".deploy-draft"
	if err := errors.Join(f.mkdir(path.Dir(name)), f.RemoveAll(draft)); err != nil {
		return err
	}
	file, err := f.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer f.Remove(draft) //nolint:errcheck // it is gone if all went well
	_, err = io.Copy(file, content)
	if err := errors.Join(err, file.Chown(f.owner.uid, f.owner.gid), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := f.Rename(draft, name); err != nil {
		return err
	}
	dir, err := f.Open(path.Dir(name))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// put knows a script by its first line, since a card's boot partition keeps no modes.
func (f folder) put(name string, data []byte) error {
	if bytes.HasPrefix(data, []byte("#!")) {
		return f.write(name, bytes.NewReader(data), 0o700)
	}
	return f.write(name, bytes.NewReader(data), 0o600)
}
