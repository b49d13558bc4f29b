//go:build e2e

package alsa

import (
	"encoding/binary"
	"os"
	"runtime"
	"testing"
	"unsafe"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/guest"
)

// TestMixer sets controls that the kernel keeps for a program, since no card in
// QEMU has one of each kind, and reads them back.
func TestMixer(t *testing.T) {
	if !guest.Inside() {
		m := guest.Machine{Modules: []string{"snd-aloop"}}
		t.Run("arm64", func(t *testing.T) { m.Test(t, guest.Build{}) })
		t.Run("armv6", func(t *testing.T) { m.Test(t, guest.Build{Env: []string{"GOARCH=arm", "GOARM=6"}}) })
		return
	}
	const (
		ioctlAdd    = iocReadWrite | 272<<16 | 'U'<<8 | 0x17
		ioctlUnlock = 1<<30 | 64<<16 | 'U'<<8 | 0x15
		ioctlRead   = ioctlElemWrite - 1
	)
	card, f, le := must(Cards())(t)[0], must(os.Open("/dev/snd/controlC0"))(t), binary.LittleEndian
	add := func(name string, info elemInfo) (read func() [2]int) {
		copy(info.id.name[:], name)
		info.count = 2
		rig.Check(t, ioctl(f, ioctlAdd, unsafe.Pointer(&info)))
		rig.Check(t, ioctl(f, ioctlUnlock, unsafe.Pointer(&info.id))) // it starts as its maker's alone
		return func() [2]int {
			v := elemValue{id: info.id}
			rig.Check(t, ioctl(f, ioctlRead, unsafe.Pointer(&v)))
			if items := (*[2]uint32)(unsafe.Pointer(&v.values)); info.kind == elemEnum {
				return [2]int{int(items[0]), int(items[1])}
			}
			return [2]int(v.values[:2])
		}
	}
	number, toggle, enum := elemInfo{kind: elemNumber}, elemInfo{kind: elemSwitch}, elemInfo{kind: elemEnum}
	number.value[0], number.value[1], toggle.value[1] = -100, 300, 1
	names := []byte("Mic\x00Line In\x00Off\x00")
	var pinned runtime.Pinner
	pinned.Pin(&names[0])
	defer pinned.Unpin()
	raw := (*[128]byte)(unsafe.Pointer(&enum.value))
	le.PutUint32(raw[:], 3)
	le.PutUint64(raw[72:], uint64(uintptr(unsafe.Pointer(&names[0]))))
	le.PutUint32(raw[80:], uint32(len(names)))
	volume, muting, source := add("Test Volume", number), add("Test Switch", toggle), add("Test Source", enum)

	for _, c := range []struct {
		control, value string
		read           func() [2]int
		want           int
	}{
		{"test volume", "-7", volume, -7}, {"Test Volume", "75%", volume, 200},
		{"Test Switch", "On", muting, 1}, {"Test Switch", "false", muting, 0},
		{"Test Source", "line in", source, 1},
	} {
		rig.Check(t, card.Set(c.control, c.value))
		rig.Equal(t, c.read(), [2]int{c.want, c.want})
	}
	wantError(t, card.Set("Test Volume", "301"), nil, "from -100 to 300")
	wantError(t, card.Set("Test Switch", "50%"), nil, "on or off")
	wantError(t, card.Set("Test Source", "Tape"), nil, `"Line In"`)
	wantError(t, card.Set("Absent", "1"), ErrNoControl, "amixer controls")
}
