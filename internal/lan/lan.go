// Package lan is how peep is reached on the local network: where it listens,
// what it is called there, and the certificate that it shows.
package lan

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/peep/agent"
	"example.com/peep/internal/lazy"
	"example.com/peep/internal/order"
)

type (
	// Board is a service whose presence says that a board profile is in use.
	Board struct{}
	// Open is a service whose presence says that peep listens beyond loopback.
	Open struct{}
	// Service is a service that asks for a port to be announced by mDNS.
	Service struct {
		Type string // such as "_wyoming._tcp"
		Port uint16
	}
	// Pairing is the event of a QR code to show, without its margin. An empty one takes it down.
	Pairing struct {
		Modules [][]bool // true is dark
		Until   time.Time
	}
)

// onBoard tells a device on a shelf from a workstation, which may be an ARM laptop.
func onBoard(host *agent.Host) bool {
	if _, profiled := agent.Lookup[Board](host); profiled || host.Device.Home == "/var/lib/peep" {
		return true
	}
	_, noTree := os.Stat("/proc/device-tree/model")
	chassis, _ := os.ReadFile("/proc/device-tree/chassis-type") // most boards name none
	return noTree == nil && slices.Contains([]string{"", "embedded"}, strings.Trim(string(chassis), "\x00"))
}

var notInLabel = lazy.Regexp(`[^a-z0-9]+`)

// Hostname is the name that a device answers to by mDNS, such as "kitchen.local".
// Browsers and resolvers agree only on ASCII, so a checksum stands for other letters.
func Hostname(device string) string {
	device = strings.ToLower(device)
	label := cmp.Or(strings.Trim(notInLabel().ReplaceAllString(device, "-"), "-"), "peep")
	if len(label) > 63 || strings.ContainsFunc(device, func(r rune) bool { return r > unicode.MaxASCII }) {
		label = fmt.Sprintf("%.58s-%04x", label, uint16(crc32.ChecksumIEEE([]byte(device))))
	}
	return label + ".local"
}

// Addresses are this machine's on private networks: IPv4 first, and there those
// of a real interface ahead of a bridge's or a tunnel's.
func Addresses() []netip.Addr {
	var physical, others []netip.Addr
	interfaces, _ := net.Interfaces() // with none, only the names remain
	for _, i := range interfaces {
		list := &others
		if strings.HasPrefix(i.Name, "wl") || strings.HasPrefix(i.Name, "e") {
			list = &physical
		}
		addrs, _ := i.Addrs()
		for _, a := range addrs {
			if p, err := netip.ParsePrefix(a.String()); err == nil && i.Flags&net.FlagUp != 0 && private(p.Addr()) && !p.Addr().IsLoopback() {
				*list = append(*list, p.Addr())
			}
		}
	}
	all := slices.Concat(physical, others)
	order.By(all, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return all
}

// privateRanges are not routed on the internet. 100.64/10 is where VPNs such as Tailscale number their hosts.
var privateRanges = []string{"127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "::1/128", "fc00::/7"}

func private(a netip.Addr) bool {
	return slices.ContainsFunc(privateRanges, func(r string) bool { return netip.MustParsePrefix(r).Contains(a) })
}
