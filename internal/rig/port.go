package rig

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// FreePort is a loopback port that is the test's until it ends, for a server to
// take, leave and take again. It lies below those that the kernel hands out, and
// the UDP port of the same number is a claim that tests in other processes see.
func FreePort(t testing.TB) string {
	t.Helper()
	const first, end = 20000, 32768
	for range 100 {
		port := strconv.Itoa(first + rand.IntN(end-first))
		claim, err := net.ListenPacket("udp", "127.0.0.1:"+port)
		if err != nil {
			continue
		}
		t.Cleanup(func() { claim.Close() })
		if trial, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			Check(t, trial.Close())
			return port
		}
	}
	t.Fatalf("no port from %d to %d is free", first, end-1)
	return ""
}
