package mdns

import (
	"net/netip"
	"slices"
	"time"

	dns "golang.org/x/net/dns/dnsmessage"

	"example.com/peep/internal/order"
)

const maxUnicasts = 20 // answers a second on one link

// receive acts on a packet, and reports whether it set a link's claim back.
func (r *responder) receive(now time.Time, p packet) (setBack bool) {
	i := slices.IndexFunc(r.links, func(l *link) bool { return l.index == p.index && l.fault == nil })
	if i < 0 {
		return false
	}
	l, from := r.links[i], p.remote.Addr()
	if p.local != group(from).Addr() && (p.local.IsMulticast() || !l.onLink(from)) { // no router forwards the group (§11)
		return false
	}
	h, err := parse(p.data, r.host)
	switch probe := len(h.proposed) > 0; {
	case err != nil || h.OpCode != 0 || h.RCode != 0:
	case (h.Response || probe) && (r.mine(from) || p.remote.Port() != port): // an echo, Avahi on this machine, or no responder at all
	case h.Response:
		return r.contest(now, l, h.answers)
	case probe && !r.foreign(h.proposed).IsValid():
	case l.holds():
		r.answer(now, l, p, h)
		if r.service.Type != "" {
			r.answerService(now, l, p)
		}
	case probe && !l.rival.IsValid() && outranks(h.proposed, l.addrs):
		l.probeAt(now.Add(time.Second)) // by when the winner will defend it (§8.2)
		return true
	}
	return false
}

func (r *responder) mine(a netip.Addr) bool {
	return slices.Contains(r.own, a) || slices.Contains(r.past, a)
}

// foreign is the first live claim to another machine's address, if there is one.
func (r *responder) foreign(claims []claim) netip.Addr {
	for _, c := range claims {
		if c.ttl > 0 && !r.mine(c.addr) {
			return c.addr
		}
	}
	return netip.Addr{}
}

// contest probes again for a name that was held (§9), and gives way on one that was being probed for.
func (r *responder) contest(now time.Time, l *link, claims []claim) bool {
	switch rival := r.foreign(claims); {
	case !rival.IsValid() || l.sent == 0: // before the first probe, it may be stale (§8.1)
		return false
	case l.holds():
		l.probeAt(now)
	default:
		l.rival = rival
		l.probeAt(now.Add(takenPause))
	}
	return true
}

// outranks breaks the tie between two who probe at once. Addresses sort as their records do.
func outranks(proposed []claim, ours []netip.Addr) bool {
	var theirs []netip.Addr
	for _, c := range proposed {
		theirs = append(theirs, c.addr)
	}
	order.By(theirs, netip.Addr.Compare)
	return slices.CompareFunc(theirs, ours, netip.Addr.Compare) > 0
}

func (r *responder) answer(now time.Time, l *link, p packet, h heard) {
	asks := func(a netip.Addr, q dns.Question) bool { return q.Type == dns.TypeALL || q.Type == typeOf(a) }
	wanted := func(a netip.Addr) bool {
		known := slices.ContainsFunc(h.answers, func(c claim) bool { return c.addr == a && c.ttl >= usualTTL/2 }) // §7.1
		return !known && slices.ContainsFunc(h.questions, func(q dns.Question) bool { return asks(a, q) })
	}
	denies := slices.ContainsFunc(h.questions, func(q dns.Question) bool {
		return !slices.ContainsFunc(l.addrs, func(a netip.Addr) bool { return asks(a, q) })
	})
	if !denies && !slices.ContainsFunc(l.addrs, wanted) {
		return
	}
	r.reply(now, l, p, h, l.multicast, func(class dns.Class, ttl uint32) dns.Message {
		return response(stamp(r.host, class, ttl), l.addrs, wanted, denies)
	})
}

// reply sends an answer by the way that suits its asker, and keeps in sent when it went to each group.
func (r *responder) reply(now time.Time, l *link, p packet, h heard, sent map[netip.AddrPort]time.Time, answer func(dns.Class, uint32) dns.Message) {
	out := packet{index: l.index, remote: p.remote}
	direct := !p.local.IsMulticast()
	if direct {
		out.local = p.local // an asker expects the answer from where it asked
	}
	m := answer(dns.ClassINET|topBit, usualTTL)
	to, near := group(p.remote.Addr()), l.onLink(p.remote.Addr())
	since, gap := now.Sub(sent[to]), time.Second // §6
	if len(h.proposed) > 0 {
		gap = probeGap
	}
	alone := !slices.ContainsFunc(h.questions, func(q dns.Question) bool { return q.Class&topBit == 0 })

	switch {
	case p.remote.Port() != port: // an ordinary resolver (§6.7)
		m = answer(dns.ClassINET, legacyTTL)
		m.Questions = h.questions
		fallthrough
	case direct, alone && near && since < usualTTL/4*time.Second: // after that, all caches could do with it (§5.4)
		m.ID = h.ID
		if near && l.mayUnicast(now) {
			r.send(m, out)
		}
	case since >= gap:
		sent[to] = now
		r.send(m, packet{index: l.index, remote: to})
	}
}

func (l *link) mayUnicast(now time.Time) bool {
	if now.Sub(l.second) >= time.Second {
		l.second, l.unicasts = now, 0
	}
	l.unicasts++
	return l.unicasts <= maxUnicasts
}
