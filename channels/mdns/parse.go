package mdns

import (
	"errors"
	"net/netip"
	"strings"

	dns "golang.org/x/net/dns/dnsmessage"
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
func parse(data []byte, host string) (heard, error) {
	p := parser{host: host}
	var err error
	if p.heard.Header, err = p.Start(data); err != nil {
		return p.heard, err
	}
	for _, next := range []func() error{
		p.question,
		func() error { return p.record(p.AnswerHeader, p.SkipAnswer, &p.heard.answers) },
		func() error { return p.record(p.AuthorityHeader, p.SkipAuthority, &p.heard.proposed) },
		func() error { return p.record(p.AdditionalHeader, p.SkipAdditional, &p.heard.answers) },
	} {
		if err := readSection(next); err != nil {
			return p.heard, err
		}
	}
	return p.heard, nil
}

func readSection(next func() error) error {
	for {
		if err := next(); errors.Is(err, dns.ErrSectionDone) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// parser gathers what a packet says about host, one entry at a time.
type parser struct {
	dns.Parser
	host  string
	heard heard
}

func (p *parser) ours(name dns.Name, class dns.Class) bool {
	class &^= topBit
	return (class == dns.ClassINET || class == dns.ClassANY) && int(name.Length) == len(p.host)+1 && strings.EqualFold(name.String(), p.host+".")
}

func (p *parser) question() error {
	switch q, err := p.Question(); {
	case errors.Is(err, dns.ErrSectionDone):
		return err
	case err != nil:
		return p.SkipQuestion()
	case p.ours(q.Name, q.Class):
		p.heard.questions = append(p.heard.questions, q)
	}
	return nil
}

func (p *parser) record(header func() (dns.ResourceHeader, error), skip func() error, claims *[]claim) error {
	r, err := header()
	switch {
	case errors.Is(err, dns.ErrSectionDone):
		return err
	case err != nil || !p.ours(r.Name, r.Class):
		return skip()
	case r.Type == dns.TypePTR && r.TTL >= usualTTL/2:
		body, err := p.PTRResource()
		p.heard.pointers = append(p.heard.pointers, body.PTR.String())
		return err
	}
	body, err := p.UnknownResource() // since AResource does not check the length
	if addr, ok := netip.AddrFromSlice(body.Data); ok && typeOf(addr) == r.Type {
		*claims = append(*claims, claim{addr, r.TTL})
	}
	return err
}
