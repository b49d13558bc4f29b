package rig

import (
	"io/fs"
	"slices"
	"testing/fstest"
)

// Crowded is a flat folder that lists n files of one name ahead of its own, which no disk would make so quickly.
func Crowded(folder fs.FS, n int, name string) fs.FS {
	one, _ := fstest.MapFS{name: {}}.ReadDir(".") // from memory
	return crowded{folder, slices.Repeat(one, n)}
}

type crowded struct {
	fs.FS
	ahead []fs.DirEntry
}

func (c crowded) ReadDir(name string) ([]fs.DirEntry, error) {
	own, err := fs.ReadDir(c.FS, name)
	return slices.Concat(c.ahead, own), err
}
