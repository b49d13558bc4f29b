package alsa

import (
	"os"
	"syscall"
	"unsafe"
)

// These mirror the kernel's sound/asound.h. Go's uint is as wide as C's long,
// so one layout serves 32 and 64 bits.

type cardInfo struct {
	_      [2]int32
	id     [16]byte
	driver [16]byte
	name   [32]byte
	_      [304]byte
}

type hwParams struct {
	_         uint32
	masks     [8][8]uint32
	intervals [21]interval
	rmask     uint32 // the parameters to refine
	_         uint32
	info      uint32
	_         [3]uint32
	_         uint
	_         [64]byte
}

const infoJointDuplex = 1 << 21 // capture and playback share a clock

type interval struct{ min, max, flags uint32 }

const intervalInteger = 1 << 2

// Indexes into hwParams.masks.
const (
	maskAccess = 0
	maskFormat = 1
)

const accessInterleaved = 3 // by read and write

// Indexes into hwParams.intervals.
const (
	paramChannels   = 2
	paramRate       = 3
	paramPeriodSize = 5
	paramBufferSize = 9
)

type swParams struct {
	_              int32
	periodStep     uint32
	_              uint32
	availMin       uint
	_              uint
	startThreshold uint
	stopThreshold  uint
	_              [3]uint
	_              [64]byte
}

const (
	iocWrite     = 1 << 30
	iocRead      = 2 << 30
	iocReadWrite = 3 << 30

	ioctlCardInfo = iocRead | unsafe.Sizeof(cardInfo{})<<16 | 'U'<<8 | 0x01
	ioctlRefine   = iocReadWrite | unsafe.Sizeof(hwParams{})<<16 | 'A'<<8 | 0x10
	ioctlHWParams = iocReadWrite | unsafe.Sizeof(hwParams{})<<16 | 'A'<<8 | 0x11
	ioctlSWParams = iocReadWrite | unsafe.Sizeof(swParams{})<<16 | 'A'<<8 | 0x13
	ioctlPrepare  = 'A'<<8 | 0x40
	ioctlRewind   = iocWrite | unsafe.Sizeof(uint(0))<<16 | 'A'<<8 | 0x46
)

func ioctl(f *os.File, request uintptr, arg unsafe.Pointer) error {
	conn, err := f.SyscallConn()
	if err != nil {
		return err
	}
	errno := syscall.EINTR
	for errno == syscall.EINTR {
		if conn.Control(func(fd uintptr) {
			_, _, errno = syscall.Syscall(syscall.SYS_IOCTL, fd, request, uintptr(arg))
		}) != nil {
			return os.ErrClosed
		}
	}
	if errno != 0 {
		return errno
	}
	return nil
}
