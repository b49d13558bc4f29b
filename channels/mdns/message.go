package mdns

import (
	"errors"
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

// heard is what a packet says about one name.
type heard struct {
	dns.Header
	questions []dns.Question
	answers   []claim  // in a query, those that the asker knows; in a response, its additional records too
	proposed  []claim  // by a probe
	pointers  []string // the targets of PTR records that have half their life left
}

// claim is an A or AAAA record.
type claim struct {
	addr netip.Addr
	ttl  uint32
}

// parse passes over names that dnsmessage cannot hold, such as a printer's with a dot in it.
func parse(data []byte, host string) (h heard, err error) {
	var p dns.Parser
	if h.Header, err = p.Start(data); err != nil {
		return h, err
	}
	ours := func(name dns.Name, class dns.Class) bool {
		class &^= topBit
		return (class == dns.ClassINET || class == dns.ClassANY) && int(name.Length) == len(host)+1 && strings.EqualFold(name.String(), host+".")
	}
	for err == nil {
		var q dns.Question
		if q, err = p.Question(); err != nil && !errors.Is(err, dns.ErrSectionDone) {
			err = p.SkipQuestion()
		} else if err == nil && ours(q.Name, q.Class) {
			h.questions = append(h.questions, q)
		}
	}
	for _, section := range []struct {
		header func() (dns.ResourceHeader, error)
		skip   func() error
		into   *[]claim
	}{{p.AnswerHeader, p.SkipAnswer, &h.answers}, {p.AuthorityHeader, p.SkipAuthority, &h.proposed}, {p.AdditionalHeader, p.SkipAdditional, &h.answers}} {
		if !errors.Is(err, dns.ErrSectionDone) {
			return h, err
		}
		for err = nil; err == nil; {
			var r dns.ResourceHeader
			switch r, err = section.header(); {
			case errors.Is(err, dns.ErrSectionDone):
			case err != nil || !ours(r.Name, r.Class):
				err = section.skip()
			case r.Type == dns.TypePTR && r.TTL >= usualTTL/2:
				var body dns.PTRResource
				body, err = p.PTRResource()
				h.pointers = append(h.pointers, body.PTR.String())
			default:
				var body dns.UnknownResource // since AResource does not check the length
				body, err = p.UnknownResource()
				if addr, ok := netip.AddrFromSlice(body.Data); ok && typeOf(addr) == r.Type {
					*section.into = append(*section.into, claim{addr, r.TTL})
				}
			}
		}
	}
	if !errors.Is(err, dns.ErrSectionDone) {
		return h, err
	}
	return h, nil
}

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
