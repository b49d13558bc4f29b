package resend

import "golang.org/x/sys/unix"

// longest is the wait in milliseconds. The kernel's 15 tries then last a minute, as a request does.
const longest = 5000

func soon(fd uintptr) {
	_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_RTO_MAX_MS, longest) // an older kernel keeps its own
}
