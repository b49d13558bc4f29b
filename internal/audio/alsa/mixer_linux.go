package alsa

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These mirror sound/asound.h, as those in abi_linux.go do.

type elemID struct {
	_    [4]uint32
	name [44]byte
	_    uint32
}

type elemList struct {
	_, space, used, count uint32
	ids                   *elemID
	_                     [50]byte
}

type elemInfo struct {
	id                elemID
	kind, _, count, _ uint32
	value             [128 / unsafe.Sizeof(0)]int // a number's least and most, or an enumInfo
	_                 [64]byte
}

type enumInfo struct {
	items, item uint32
	name        [64]byte
}

type elemValue struct {
	id     elemID
	_      [2]uint32
	values [128]int // for an enumeration, uint32s
	_      [128]byte
}

// The kinds of control.
const (
	elemSwitch = 1
	elemNumber = 2
	elemEnum   = 3
)

const (
	ioctlElemList  = iocReadWrite | unsafe.Sizeof(elemList{})<<16 | 'U'<<8 | 0x10
	ioctlElemInfo  = iocReadWrite | unsafe.Sizeof(elemInfo{})<<16 | 'U'<<8 | 0x11
	ioctlElemWrite = iocReadWrite | unsafe.Sizeof(elemValue{})<<16 | 'U'<<8 | 0x13
)

// Set sets all the channels of a mixer control, named as by `amixer controls`.
// The value is on or off, a number, a percentage, or one of the control's choices.
func (c Card) Set(control, value string) error {
	f, err := os.Open(fmt.Sprintf("%s/controlC%d", devices, c.Index))
	if err != nil {
		return explain("alsa:"+c.ID, err)
	}
	defer f.Close()
	if err := (mixer{f}).set(control, value); err != nil {
		return fmt.Errorf("%.60q of alsa:%s: %w", control, c.ID, err)
	}
	return nil
}

type mixer struct{ f *os.File }

func (m mixer) set(control, value string) error {
	info, err := m.find(control)
	if err != nil {
		return err
	}
	var n int
	switch info.kind {
	case elemSwitch:
		n, err = switchValue(value)
	case elemNumber:
		n, err = numberValue(value, info.value[0], info.value[1])
	case elemEnum:
		n, err = m.choice(info, value)
	default:
		err = errors.New("it is no switch, number or choice: leave it to amixer")
	}
	if err != nil {
		return err
	}
	write := elemValue{id: info.id}
	for i := range min(info.count, uint32(len(write.values))) {
		if info.kind == elemEnum {
			(*[128]uint32)(unsafe.Pointer(&write.values))[i] = uint32(n)
		} else {
			write.values[i] = n
		}
	}
	return ioctl(m.f, ioctlElemWrite, unsafe.Pointer(&write))
}

func (m mixer) find(control string) (info elemInfo, err error) {
	var list elemList
	if err := ioctl(m.f, ioctlElemList, unsafe.Pointer(&list)); err != nil { // for the count
		return info, err
	}
	ids := make([]elemID, list.count+1)
	list.space, list.ids = list.count, &ids[0]
	if err := ioctl(m.f, ioctlElemList, unsafe.Pointer(&list)); err != nil {
		return info, err
	}
	i := slices.IndexFunc(ids[:list.used], func(id elemID) bool { return strings.EqualFold(unix.ByteSliceToString(id.name[:]), control) })
	if i < 0 {
		return info, fmt.Errorf("%w: use a name from `amixer controls`", ErrNoControl)
	}
	info.id = ids[i]
	err = ioctl(m.f, ioctlElemInfo, unsafe.Pointer(&info))
	return info, err
}

func switchValue(value string) (int, error) {
	switch strings.ToLower(value) {
	case "on", "true", "1":
		return 1, nil
	case "off", "false", "0":
		return 0, nil
	}
	return 0, errors.New("give on or off")
}

func numberValue(value string, least, most int) (int, error) {
	digits, percent := strings.CutSuffix(value, "%")
	n, err := strconv.Atoi(strings.TrimSpace(digits))
	switch {
	case err == nil && percent && n >= 0 && n <= 100:
		return least + int(math.Round(float64(n)/100*(float64(most)-float64(least)))), nil
	case err == nil && !percent && n >= least && n <= most:
		return n, nil
	}
	return 0, fmt.Errorf("give a number from %d to %d, or from 0%% to 100%%", least, most)
}

func (m mixer) choice(info elemInfo, value string) (int, error) {
	var names []string
	enum := (*enumInfo)(unsafe.Pointer(&info.value))
	for i := range enum.items {
		enum.item = i
		if err := ioctl(m.f, ioctlElemInfo, unsafe.Pointer(&info)); err != nil {
			return 0, err
		}
		names = append(names, unix.ByteSliceToString(enum.name[:]))
		if strings.EqualFold(names[i], value) {
			return int(i), nil
		}
	}
	return 0, fmt.Errorf("use one of %q", names)
}
