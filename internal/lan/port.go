package lan

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"

	"example.com/peep/agent"
)

// Port is a TCP port that takes connections with TLS and without.
type Port struct {
	host       *agent.Host
	setting    string
	ip, number string
	unset      bool // so the machine decides on ip
	bound      atomic.Value
}

// NewPort reads a setting such as "127.0.0.1:80", ":80" or "80". It gives nil for "off".
func NewPort(host *agent.Host, setting, value string, usual int) (*Port, error) {
	p := &Port{host: host, setting: setting, number: strconv.Itoa(usual), unset: true}
	switch value = strings.ToLower(strings.TrimSpace(value)); {
	case value == "off" || value == "false" || value == "no":
		return nil, nil
	case value == "" || value == "on" || value == "true" || value == "yes":
	case strings.Contains(value, ":"):
		p.unset = false
		p.ip, p.number, _ = net.SplitHostPort(value) // a fault leaves no number
	default:
		p.number = value
	}
	if _, err := strconv.ParseUint(p.number, 10, 16); err != nil {
		return nil, fmt.Errorf(`%s is %.60q: give "127.0.0.1:%d" for this machine alone, ":%[3]d" for the network, or off`, setting, value, usual)
	}
	return p, nil
}

func (p *Port) listensOn() string {
	if p.unset && !onBoard(p.host) {
		return "127.0.0.1"
	}
	return p.ip
}

// Public reports whether other machines can reach the port. Ask after every Setup.
func (p *Port) Public() bool {
	ip := p.listensOn()
	return ip != "localhost" && !net.ParseIP(ip).IsLoopback()
}

// Address is the host and port to give a user.
func (p *Port) Address() string {
	ip, number := p.listensOn(), p.number
	if bound, ok := p.bound.Load().(string); ok {
		number = bound
	}
	if a, err := netip.ParseAddr(ip); ip == "" || err == nil && a.IsUnspecified() {
		ip = Hostname(p.host.Device.Name)
		if own := Addresses(); len(own) > 0 { // not every phone resolves .local
			ip = own[0].String()
		}
	}
	return net.JoinHostPort(ip, number)
}

// Listen opens the port until ctx ends.
func (p *Port) Listen(ctx context.Context) (net.Listener, error) {
	inner, err := net.Listen("tcp", net.JoinHostPort(p.listensOn(), p.number))
	if err != nil {
		return nil, fmt.Errorf("%w: end whatever has that port, or choose another in %s", err, p.setting)
	}
	p.bound.Store(strconv.Itoa(inner.Addr().(*net.TCPAddr).Port))
	l := &listener{Listener: inner, open: map[netip.Addr]int{}, sorted: make(chan net.Conn), tls: tlsOf(p.host)}
	go l.accept(ctx)
	return l, nil
}
