//go:build soak && linux

package soak

import (
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.com/peep/internal/rig"
)

// nas is the test's end of the link, in a namespace that has no other.
const nas = "10.0.0.1"

// weather is what a link does to each packet, either way.
type weather struct {
	loss  float64
	delay time.Duration // and up to as much again
}

// A link joins the test's network namespace to a new one, "board". It carries the
// packets itself, between two TUN devices, and so needs no netem in the kernel.
type link struct{ atomic.Pointer[weather] }

func newLink(t *testing.T) *link {
	if all, _ := net.Interfaces(); slices.ContainsFunc(all, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 }) {
		t.Fatal("this network is in use, and so is not the test's own")
	}
	l, near, far := new(link), tun(t, "eth0"), tun(t, "wlan0")
	l.Store(&weather{})
	rig.Run(t, "sh", "-ec", `mount -t tmpfs none /run; ip link set lo up; ip netns add board; ip link set wlan0 netns board
		ip address add `+nas+`/24 dev eth0; ip link set eth0 up
		ip -n board address add 10.0.0.2/24 dev wlan0; ip -n board link set wlan0 up; ip -n board link set lo up`)
	go l.carry(near, far, seeded(t))
	go l.carry(far, near, seeded(t))
	return l
}

func tun(t *testing.T, name string) *os.File {
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	rig.Check(t, err)
	request, err := unix.NewIfreq(name)
	rig.Check(t, err)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	rig.Check(t, unix.IoctlIfreq(fd, unix.TUNSETIFF, request))
	device := os.NewFile(uintptr(fd), name)
	t.Cleanup(func() { device.Close() })
	return device
}

func (l *link) carry(from, to *os.File, random *rand.Rand) {
	for {
		packet := make([]byte, 1500)
		n, err := from.Read(packet)
		if err != nil {
			return // the test is over
		}
		send := func() { _, _ = to.Write(packet[:n]) } // a device that is down loses it
		switch now := l.Load(); {
		case random.Float64() < now.loss:
		case now.delay > 0:
			time.AfterFunc(now.delay+within(random, now.delay), send)
		default:
			send()
		}
	}
}
