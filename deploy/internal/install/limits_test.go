package install

import (
	"archive/zip"
	"slices"
	"testing"

	"example.com/peep/internal/rig"
)

func TestLimitsOfABackup(t *testing.T) {
	read := func(entries int, each uint64) error {
		entry := &zip.File{FileHeader: zip.FileHeader{Name: "folder/", UncompressedSize64: each}} // is counted, but not opened
		return EachFile(&zip.Reader{Comment: backupMark, File: slices.Repeat([]*zip.File{entry}, entries)}, nil)
	}
	rig.Edge(t, maxBackupFiles, func(n int) error { return read(n, 0) }, "200000 files")
	rig.Check(t, read(64, 1<<30))
	rig.WantError(t, read(1, maxBackup+1), "64 GiB")
	rig.WantError(t, read(2, 1<<63), "64 GiB")
}
