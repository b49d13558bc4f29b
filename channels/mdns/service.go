package mdns

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	dns "golang.org/x/net/dns/dnsmessage"
)

// offer is the records of the service, if there is one, by RFC 6763. Its instance
// has the host's label, so the probes for that stand for both.
func (r *responder) offer(class dns.Class, ttl uint32) []dns.Resource {
	if r.service.Type == "" {
		return nil
	}
	own := stamp(r.instance(), class, ttl)
	return []dns.Resource{
		{Header: stamp(r.serviceName(), dns.ClassINET, ttl), Body: &dns.PTRResource{PTR: own.Name}}, // others share this name
		{Header: own, Body: &dns.SRVResource{Port: r.service.Port, Target: dns.MustNewName(r.host + ".")}},
		{Header: own, Body: &dns.TXTResource{TXT: []string{""}}},
	}
}

func (r *responder) serviceName() string { return r.service.Type + ".local" }

func (r *responder) instance() string {
	return strings.TrimSuffix(r.host, "local") + r.serviceName()
}

// answerService gives all that an asker needs to connect, whichever part it asked for.
func (r *responder) answerService(now time.Time, l *link, p packet) {
	browse, _ := parse(p.data, r.serviceName()) // it has been parsed once already
	resolve, _ := parse(p.data, r.instance())
	known := slices.ContainsFunc(browse.pointers, func(to string) bool { return strings.EqualFold(to, r.instance()+".") })
	asked := func(h heard, types ...dns.Type) []dns.Question {
		return slices.DeleteFunc(h.questions, func(q dns.Question) bool { return q.Type != dns.TypeALL && !slices.Contains(types, q.Type) })
	}
	resolve.questions = asked(resolve, dns.TypeSRV, dns.TypeTXT)
	if !known {
		resolve.questions = append(resolve.questions, asked(browse, dns.TypePTR)...)
	}
	if len(resolve.questions) == 0 {
		return
	}
	r.reply(now, l, p, resolve, l.offered, func(class dns.Class, ttl uint32) dns.Message {
		m := response(stamp(r.host, class, ttl), l.addrs, func(netip.Addr) bool { return false }, false)
		m.Answers = r.offer(class, ttl)
		return m
	})
}
