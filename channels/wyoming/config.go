package wyoming

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

const usualPort = "10700"

type config struct {
	Allow  []string // addresses and networks
	Listen string   `bare:""`
}

// door is where the satellite listens, and for whom.
type door struct {
	ip    string // empty for all
	port  uint16
	allow []netip.Prefix
}

// parse gives nil if the satellite is off.
func (c config) parse() (*door, error) {
	listen := strings.ToLower(strings.TrimSpace(c.Listen))
	switch {
	case slices.Contains([]string{"off", "false", "no"}, listen), listen == "" && len(c.Allow) == 0:
		return nil, nil
	case len(c.Allow) == 0:
		return nil, errors.New("the protocol has no login, so name Home Assistant's address, as in wyoming: {allow: 192.168.1.10}")
	}
	d := &door{ip: "127.0.0.1"}
	for _, text := range c.Allow {
		network, err := parseNetwork(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("wyoming.allow has %.60q: %w", text, err)
		}
		if d.allow = append(d.allow, network); network.Addr() != netip.MustParseAddr("127.0.0.1") {
			d.ip = ""
		}
	}
	number := cmp.Or(listen, usualPort)
	if strings.Contains(listen, ":") {
		d.ip, number, _ = net.SplitHostPort(listen) // a fault leaves no number
	}
	port, err := strconv.ParseUint(number, 10, 16)
	if d.port = uint16(port); err != nil {
		return nil, fmt.Errorf(`wyoming.listen is %.60q: give a port such as %s, "ADDRESS:%[2]s", or off`, c.Listen, usualPort)
	}
	return d, nil
}

// parseNetwork takes no host name, since anyone on a LAN can answer to one.
func parseNetwork(text string) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(text)
	if addr, notOne := netip.ParseAddr(text); notOne == nil {
		network, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
	}
	if err != nil {
		return network, errors.New("give an IP address such as 192.168.1.10, or a network such as 192.168.1.0/24")
	} else if network.Bits() == 0 || network.Addr().IsUnspecified() {
		return network, errors.New("that would let anyone listen to the room, so give Home Assistant's own address")
	}
	return network, nil
}

func (d *door) address() string { return net.JoinHostPort(d.ip, strconv.Itoa(int(d.port))) }

func (d *door) public() bool { return d.ip != "localhost" && !net.ParseIP(d.ip).IsLoopback() }

func (d *door) admits(from netip.Addr) bool {
	return slices.ContainsFunc(d.allow, func(network netip.Prefix) bool { return network.Contains(from.WithZone("")) })
}
