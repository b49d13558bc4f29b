// Package public makes HTTP requests that cannot reach the board or the house,
// whatever a URL, a name server or a redirect says.
package public

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

var (
	// Outside this are IPv6's private, link-local, multicast, mapped and NAT64 addresses.
	global6 = netip.MustParsePrefix("2000::/3")

	special = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),       // this network
		netip.MustParsePrefix("100.64.0.0/10"),   // carrier-grade NAT, and Tailscale
		netip.MustParsePrefix("192.0.0.0/24"),    // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),    // documentation
		netip.MustParsePrefix("198.18.0.0/15"),   // benchmarks
		netip.MustParsePrefix("198.51.100.0/24"), // documentation
		netip.MustParsePrefix("203.0.113.0/24"),  // documentation
		netip.MustParsePrefix("240.0.0.0/4"),     // reserved
		netip.MustParsePrefix("2001::/23"),       // protocol assignments, and Teredo
		netip.MustParsePrefix("2001:db8::/32"),   // documentation
		netip.MustParsePrefix("2002::/16"),       // 6to4, which wraps any IPv4 address
	}
)

func isPublic(a netip.Addr) bool {
	return a.IsGlobalUnicast() && !a.IsPrivate() && (a.Is4() || global6.Contains(a)) && !within(special, a)
}

func within(ranges []netip.Prefix, a netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(a) })
}

// Refusal is the error for an address that is neither public nor allowed.
type Refusal struct{ Addr netip.Addr }

func (r Refusal) Error() string { return fmt.Sprintf("%s is not a public address", r.Addr) }

// allowList has the private places that may be reached all the same.
type allowList struct {
	hosts  []string
	ranges []netip.Prefix
}

func parseAllowList(entries []string) (l allowList, _ error) {
	for i, entry := range entries {
		entry = strings.TrimSpace(entry)
		if prefix, err := netip.ParsePrefix(entry); err == nil {
			l.ranges = append(l.ranges, prefix)
		} else if a, err := netip.ParseAddr(entry); err == nil {
			l.ranges = append(l.ranges, netip.PrefixFrom(a, a.BitLen()))
		} else if entry != "" && !strings.ContainsAny(entry, "/:*, ") {
			l.hosts = append(l.hosts, canonical(entry))
		} else {
			return l, fmt.Errorf("entry %d is no host or range: write it as nas.local, 192.168.1.20 or 192.168.1.0/24, with no port", i+1)
		}
	}
	return l, nil
}

func canonical(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }

func (l allowList) names(host string) bool { return slices.Contains(l.hosts, canonical(host)) }

func (l allowList) check(a netip.Addr) error {
	if isPublic(a) || within(l.ranges, a) {
		return nil
	}
	return Refusal{a}
}
