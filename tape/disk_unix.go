//go:build linux || darwin

package tape

import (
	"errors"
	"os"
	"syscall"
)

// inspect gives the free bytes on a file's disk, and whether the file is this user's.
func inspect(path string) (free int64, mine bool, err error) {
	var disk syscall.Statfs_t
	var file syscall.Stat_t
	err = errors.Join(syscall.Statfs(path, &disk), syscall.Stat(path, &file))
	return int64(disk.Bavail * uint64(disk.Bsize)), int(file.Uid) == os.Geteuid(), err
}
