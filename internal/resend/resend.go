// Package resend has a TCP connection go on soon after an outage. Left alone, it
// doubles its wait at each loss, and can stay silent for as long again as the Wi-Fi was.
package resend

import "syscall"

// Soon is a [net.Dialer]'s Control. It does nothing but on Linux 6.15 and later.
func Soon(_, _ string, conn syscall.RawConn) error { return conn.Control(soon) }
