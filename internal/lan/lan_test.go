package lan

import (
	"crypto/x509"
	"net"
	"net/netip"
	"testing"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestHostname(t *testing.T) {
	rig.Equal(t, Hostname("Living Room_2"), "living-room-2.local")
	rig.Equal(t, Hostname("厨房") != Hostname("客厅") && Hostname("厨房")[:5] == "peep-", true)
}

func TestABoardListensOnTheNetworkUnlessToldOtherwise(t *testing.T) {
	host := agenttest.Host(t)
	agent.Provide(host, Board{})
	for value, public := range map[string]bool{"": true, "8080": true, ":80": true, "127.0.0.1:80": false, "[::1]:80": false, "LocalHost:80": false} {
		port, err := NewPort(host, "web.listen", value, 7337)
		rig.Check(t, err)
		rig.Equal(t, port.Public(), public)
	}
	for _, value := range []string{"0.0.0.0", "http://kitchen:80", ":99999"} {
		_, err := NewPort(host, "web.listen", value, 7337)
		rig.WantError(t, err, "web.listen is", "or off")
	}
}

func TestTheCertificateChangesOnlyWhenItMust(t *testing.T) {
	var now time.Time // as on a board with no clock
	host := agenttest.Start(t, agent.Options{Device: agenttest.Device(t), Now: func() time.Time { return now }}).Host("test")
	c, last := certificatesOf(host), ""
	step := func(at time.Time, dialled string) (changed bool) {
		now = at
		cert, err := c.server(netip.MustParseAddr(dialled))
		rig.Check(t, err)
		ca, err := c.authority()
		rig.Check(t, err)
		roots := x509.NewCertPool()
		roots.AddCert(ca.Leaf)
		if at.After(earliest) {
			_, err = cert.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: dialled, CurrentTime: at})
			rig.Check(t, err)
		}
		changed, last = cert.Leaf.SerialNumber.String() != last, cert.Leaf.SerialNumber.String()
		return changed
	}
	soon := earliest.AddDate(0, 2, 0)
	rig.Equal(t, []bool{
		step(time.Unix(0, 0), "127.0.0.1"), step(soon, "127.0.0.1"), step(soon, "192.168.77.7"), step(soon, "127.0.0.1"), step(soon.AddDate(3, 0, 0), "127.0.0.1"),
	}, []bool{true, false, true, false, true})
}

func TestTheAuthorityCannotVouchForAnotherSite(t *testing.T) {
	c := certificatesOf(agenttest.Host(t))
	ca, err := c.authority()
	rig.Check(t, err)
	forged, err := c.issue("forged.pem", &x509.Certificate{DNSNames: []string{"example.com"}, NotAfter: ca.Leaf.NotAfter}, ca)
	rig.Check(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(ca.Leaf)
	_, err = forged.Leaf.Verify(x509.VerifyOptions{Roots: roots, CurrentTime: agenttest.Noon()})
	rig.WantError(t, err, "not permitted")
}

// from is a connection that claims an address.
type from struct {
	net.Conn
	address string
}

func (f from) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(f.address))
}
func (from) Close() error { return nil }

func TestOneAddressCannotTakeEveryPlace(t *testing.T) {
	l, eve := listener{open: map[netip.Addr]int{}}, from{address: "10.0.0.9:1"}
	first := l.count(eve)
	for range maxConnsEach - 1 {
		rig.Equal(t, l.count(eve) != nil, true)
	}
	rig.Equal(t, []bool{l.count(eve) == nil, l.count(from{address: "10.0.0.2:1"}) == nil}, []bool{true, false})
	first.Close()
	rig.Equal(t, l.count(eve) != nil, true)
}
