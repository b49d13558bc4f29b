package mdns

import (
	"net/netip"
	"slices"
	"strings"

	dns "golang.org/x/net/dns/dnsmessage"
)

const (
	typeNSEC dns.Type  = 47
	topBit   dns.Class = 1 << 15 // in a question, asks for unicast; in a record, replaces what caches hold

	usualTTL  = 120 // seconds, §10
	legacyTTL = 10  // §6.7
)

func typeOf(a netip.Addr) dns.Type {
	if a.Is4() {
		return dns.TypeA
	}
	return dns.TypeAAAA
}

// stamp is what the records of one message share.
func stamp(host string, class dns.Class, ttl uint32) dns.ResourceHeader {
	return dns.ResourceHeader{Name: dns.MustNewName(host + "."), Class: class, TTL: ttl}
}

func records(stamp dns.ResourceHeader, addrs []netip.Addr) (all []dns.Resource) {
	for _, a := range addrs {
		all = append(all, dns.Resource{Header: stamp, Body: &dns.UnknownResource{Type: typeOf(a), Data: a.AsSlice()}})
	}
	return all
}

// nsec says that the name has no types but those of addrs, so that nobody waits for another (§6.1).
func nsec(stamp dns.ResourceHeader, addrs []netip.Addr) dns.Resource {
	var data []byte
	for label := range strings.SplitSeq(stamp.Name.String(), ".") { // the last is the empty root
		data = append(append(data, byte(len(label))), label...)
	}
	bitmap := make([]byte, typeOf(slices.MaxFunc(addrs, netip.Addr.Compare))/8+1)
	for _, a := range addrs {
		bitmap[typeOf(a)/8] |= 0x80 >> (typeOf(a) % 8)
	}
	return dns.Resource{Header: stamp, Body: &dns.UnknownResource{Type: typeNSEC, Data: slices.Concat(data, []byte{0, byte(len(bitmap))}, bitmap)}}
}

// response answers with the addresses that are wanted, and adds the rest (§6.2). With denies, it answers with an NSEC too.
func response(stamp dns.ResourceHeader, addrs []netip.Addr, wanted func(netip.Addr) bool, denies bool) dns.Message {
	m := dns.Message{Header: dns.Header{Response: true, Authoritative: true}}
	for i, record := range records(stamp, addrs) {
		if wanted(addrs[i]) {
			m.Answers = append(m.Answers, record)
		} else {
			m.Additionals = append(m.Additionals, record)
		}
	}
	if denies {
		m.Answers = append(m.Answers, nsec(stamp, addrs))
	} else if oneFamily := addrs[0].Is4() == addrs[len(addrs)-1].Is4(); oneFamily {
		m.Additionals = append(m.Additionals, nsec(stamp, addrs))
	}
	return m
}
