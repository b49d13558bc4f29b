package mdns

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"time"

	dns "golang.org/x/net/dns/dnsmessage"

	"example.com/peep/agent"
	"example.com/peep/internal/lan"
	"example.com/peep/internal/order"
)

const (
	probes        = 3 // §8.1
	probeGap      = 250 * time.Millisecond
	announcements = 3 // 1 s and 2 s apart, §8.3

	// Links and certificates have the name in them, so peep takes no other. It waits for this one to be free.
	takenPause = time.Minute
)

// wire is the sockets, as the responder uses them.
type wire interface {
	join(index int) error
	leave(index int)
	send(packet)
}

// responder is the protocol, with no clock or goroutine of its own.
type responder struct {
	host    string // such as "kitchen.local"
	service lan.Service
	wire    wire
	links   []*link
	own     []netip.Addr
	past    []netip.Addr // own, before its last change: a packet of ours may still be on its way back
}

// link is the claim to the name on one interface.
type link struct {
	iface
	sent  int        // probes, then announcements
	due   time.Time  // of the next of those; zero after the last
	rival netip.Addr // of the device that has the name
	fault error

	multicast map[netip.AddrPort]time.Time // when the records last went to each group
	offered   map[netip.AddrPort]time.Time // the same for the service's
	second    time.Time                    // the start of the one in which…
	unicasts  int                          // …this many answers went to single askers
}

func (l *link) holds() bool { return l.sent > probes }

func (l *link) probeAt(when time.Time) { l.sent, l.due = 0, when.Add(rand.N(probeGap)) }

// update follows a change in the network. A link whose addresses differ starts again (§8).
func (r *responder) update(now time.Time, n network) {
	if !slices.Equal(r.own, n.own) {
		r.own, r.past = n.own, r.own
	}
	var links []*link
	for _, l := range r.links {
		var next iface
		if i := slices.IndexFunc(n.interfaces, func(i iface) bool { return i.index == l.index }); i >= 0 {
			next = n.interfaces[i]
		}
		if slices.Equal(l.addrs, next.addrs) && l.fault == nil {
			l.iface, links = next, append(links, l)
			continue
		}
		r.goodbye(l, next.addrs)
		r.wire.leave(l.index)
	}
	for _, i := range n.interfaces {
		if !slices.ContainsFunc(links, func(l *link) bool { return l.index == i.index }) {
			l := &link{iface: i, fault: r.wire.join(i.index), multicast: map[netip.AddrPort]time.Time{}, offered: map[netip.AddrPort]time.Time{}}
			links = append(links, l)
			if l.fault == nil {
				l.probeAt(now)
			}
		}
	}
	order.By(links, func(a, b *link) int { return a.index - b.index })
	r.links = links
}

// goodbye has caches forget a link's addresses, but for those that stay (§10.1).
func (r *responder) goodbye(l *link, stay []netip.Addr) {
	gone := slices.DeleteFunc(slices.Clone(l.addrs), func(a netip.Addr) bool { return slices.Contains(stay, a) })
	if l.holds() && len(gone) > 0 {
		lapsed := records(stamp(r.host, dns.ClassINET, 0), gone)
		if len(stay) == 0 {
			lapsed = append(lapsed, r.offer(dns.ClassINET, 0)...)
		}
		r.broadcast(l, dns.Message{Header: dns.Header{Response: true, Authoritative: true}, Answers: lapsed})
	}
}

// tick sends the probes and announcements that are due, and returns the time of the next, if any.
func (r *responder) tick(now time.Time) (next time.Time) {
	for _, l := range r.links {
		if !l.due.IsZero() && !l.due.After(now) {
			r.step(now, l)
		}
		if !l.due.IsZero() && (next.IsZero() || l.due.Before(next)) {
			next = l.due
		}
	}
	return next
}

func (r *responder) step(now time.Time, l *link) {
	if l.sent++; l.sent <= probes {
		// It asks for no unicast, which on a shared port might go to Avahi instead (§15.1).
		s := stamp(r.host, dns.ClassINET, usualTTL)
		r.broadcast(l, dns.Message{Questions: []dns.Question{{Name: s.Name, Type: dns.TypeALL, Class: s.Class}}, Authorities: records(s, l.addrs)})
		l.due = now.Add(probeGap)
		return
	}
	m := response(stamp(r.host, dns.ClassINET|topBit, usualTTL), l.addrs, func(netip.Addr) bool { return true }, false)
	m.Answers = append(m.Answers, r.offer(dns.ClassINET|topBit, usualTTL)...)
	r.broadcast(l, m)
	for _, to := range l.groups() {
		l.multicast[to], l.offered[to] = now, now
	}
	l.rival, l.due = netip.Addr{}, time.Time{}
	if l.sent < probes+announcements {
		l.due = now.Add(time.Second << (l.sent - probes - 1))
	}
}

// groups are those of the families in which a link has an address.
func (l *link) groups() []netip.AddrPort {
	return slices.Compact([]netip.AddrPort{group(l.addrs[0]), group(l.addrs[len(l.addrs)-1])})
}

func (r *responder) broadcast(l *link, m dns.Message) {
	for _, to := range l.groups() {
		r.send(m, packet{index: l.index, remote: to})
	}
}

func (r *responder) send(m dns.Message, p packet) {
	var err error
	if p.data, err = m.Pack(); err == nil { // only a bad name could fail, and lan.Hostname makes none
		r.wire.send(p)
	}
}

// health has no condition while the first probes are out.
func (r *responder) health() (agent.Condition, string) {
	var held []string
	for _, l := range r.links {
		switch {
		case l.fault != nil:
			held = append(held, fmt.Sprintf("not on %s (%v)", l.name, l.fault))
		case l.rival.IsValid():
			return agent.Failed, fmt.Sprintf("%s already answers to %s on %s: give this peep another name in peep.yaml", l.rival, r.host, l.name)
		case l.holds():
			held = append(held, fmt.Sprintf("%s on %s", l.addrs[0], l.name))
		}
	}
	switch {
	case len(r.links) == 0:
		return agent.Off, "no network yet"
	case len(held) == 0:
		return "", ""
	}
	return agent.OK, r.host + " is " + strings.Join(held, ", ")
}
