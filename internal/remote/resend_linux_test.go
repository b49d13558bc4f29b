package remote

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"testing"

	"golang.org/x/sys/unix"

	"example.com/peep/internal/rig"
)

func TestALostPacketIsSentAgainWithinSeconds(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	var longest int
	var refused error
	req, err := http.NewRequestWithContext(httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) {
			raw, err := got.Conn.(*net.TCPConn).SyscallConn()
			rig.Check(t, err)
			rig.Check(t, raw.Control(func(fd uintptr) {
				longest, refused = unix.GetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_RTO_MAX_MS)
			}))
		},
	}), http.MethodGet, server.URL, nil)
	rig.Check(t, err)
	resp, err := HTTP.Do(req)
	rig.Check(t, err)
	resp.Body.Close()
	if !errors.Is(refused, unix.ENOPROTOOPT) { // an older kernel need only carry the request
		rig.Equal(t, longest, 5000)
	}
}
