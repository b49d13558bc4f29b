package install

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzBackup holds that no name or mode in a backup makes anything but plain files, inside the folder to restore.
func FuzzBackup(f *testing.F) {
	f.Add("skills/a/SKILL.md", "tape.db", uint32(0o644))
	f.Add("link", "link/passwd", uint32(fs.ModeSymlink|0o777))
	f.Add("a", "../peep/peep.yaml", uint32(fs.ModeSetuid|0o755))
	f.Fuzz(func(t *testing.T, first, second string, mode uint32) {
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		for _, name := range []string{first, second} {
			header := &zip.FileHeader{Name: name}
			header.SetMode(fs.FileMode(mode))
			if file, err := w.CreateHeader(header); err == nil {
				_, _ = file.Write([]byte("../../../etc")) // a folder takes none
			}
		}
		rig.Check(t, w.SetComment(backupMark))
		rig.Check(t, w.Close())
		p := newPi(t)
		before := p.files()
		if p.unpack(t.Context(), &archive) == nil {
			t.Error("it passed a check by a peep that is not there")
		}
		_ = filepath.WalkDir(p.path(incoming), func(name string, _ fs.DirEntry, err error) error {
			if info, unread := os.Lstat(name); unread == nil && info.Mode()&^(fs.ModeDir|fs.ModePerm) != 0 {
				t.Errorf("%q has the mode %v", name, info.Mode())
			}
			return err
		})
		rig.Check(t, os.RemoveAll(p.path(incoming)))
		rig.Equal(t, p.files(), before)
	})
}
