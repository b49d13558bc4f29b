package mdns

import (
	"bytes"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	dns "golang.org/x/net/dns/dnsmessage"

	"example.com/peep/agent"
	"example.com/peep/internal/lan"
	"example.com/peep/internal/rig"
)

// bench is a responder on a fake clock. As its wire, it writes each packet down as a line.
type bench struct {
	*responder
	t     testing.TB
	now   time.Time
	lines []string
}

func (*bench) join(int) error { return nil }
func (*bench) leave(int)      {}

func (b *bench) send(p packet) {
	var m dns.Message
	rig.Check(b.t, m.Unpack(p.data))
	line := fmt.Sprintf("%d>%s", p.index, p.remote)
	for _, q := range m.Questions {
		line += " ?" + strings.TrimPrefix(q.Type.String(), "Type")
	}
	for i, section := range [][]dns.Resource{m.Answers, m.Authorities, m.Additionals} {
		for _, r := range section {
			var text string
			switch body := r.Body.(type) {
			case *dns.AResource:
				text = netip.AddrFrom4(body.A).String()
			case *dns.AAAAResource:
				text = netip.AddrFrom16(body.AAAA).String()
			case *dns.PTRResource:
				text = body.PTR.String()
			case *dns.SRVResource:
				text = fmt.Sprint(body.Target, ":", body.Port)
			case *dns.TXTResource:
				text = "TXT"
			case *dns.UnknownResource:
				text = fmt.Sprintf("NSEC%x", bytes.TrimPrefix(body.Data, []byte("\x07kitchen\x05local\x00")))
			}
			line += fmt.Sprintf(" %s%s/%d", []string{"", "^", "+"}[i], text, r.Header.TTL)
			if r.Header.Class&topBit != 0 {
				line += "!"
			}
		}
	}
	b.lines = append(b.lines, line)
}

// has gives the machine an interface for each list of addresses, numbered from 1.
func (b *bench) has(interfaces ...string) {
	var n network
	for i, list := range interfaces {
		found := iface{index: i + 1, name: fmt.Sprint("eth", i)}
		for text := range strings.FieldsSeq(list) {
			net := netip.MustParsePrefix(text)
			found.nets, found.addrs = append(found.nets, net), append(found.addrs, net.Addr())
		}
		n.own, found.addrs = append(n.own, found.addrs...), publishable(found.addrs)
		n.interfaces = append(n.interfaces, found)
	}
	b.update(b.now, n)
}

func (b *bench) pass(d time.Duration) {
	end := b.now.Add(d)
	for due := b.tick(b.now); !due.IsZero() && !due.After(end); due = b.tick(b.now) {
		b.now = due
	}
	b.now = end
}

func (b *bench) expect(lines ...string) {
	b.t.Helper()
	rig.Equal(b.t, b.lines, lines)
	b.lines = nil
}

func (b *bench) expectHealth(condition agent.Condition, words string) {
	b.t.Helper()
	if got, detail := b.health(); got != condition || !strings.Contains(detail, words) {
		b.t.Errorf("health is %s, %q; want %s, %q", got, detail, condition, words)
	}
}

func (b *bench) pack(m dns.Message) []byte {
	data, err := m.Pack()
	rig.Check(b.t, err)
	return data
}

// hear takes in a multicast on the first interface.
func (b *bench) hear(from string, m dns.Message) {
	remote := netip.MustParseAddrPort(from)
	b.receive(b.now, packet{b.pack(m), 1, remote, group(remote.Addr()).Addr()})
}

func newBench(t testing.TB, interfaces ...string) *bench {
	b := &bench{t: t, now: time.Unix(1e9, 0)}
	b.responder = &responder{host: "kitchen.local", wire: b}
	b.has(interfaces...)
	return b
}

// settled holds the name, and has been quiet for long.
func settled(t testing.TB, interfaces ...string) *bench {
	b := newBench(t, interfaces...)
	b.pass(time.Hour)
	b.lines = nil
	return b
}

func query(host string, kind dns.Type, flags dns.Class) dns.Message {
	return dns.Message{Questions: []dns.Question{{Name: dns.MustNewName(host + "."), Type: kind, Class: dns.ClassINET | flags}}}
}

func address4(addr string, ttl uint32) []dns.Resource {
	return records(stamp("kitchen.local", dns.ClassINET, ttl), []netip.Addr{netip.MustParseAddr(addr)})
}

func claiming(addr string, ttl uint32) dns.Message {
	return dns.Message{Header: dns.Header{Response: true}, Answers: address4(addr, ttl)}
}

func probing(addr string) dns.Message {
	m := query("kitchen.local", dns.TypeALL, 0)
	m.Authorities = address4(addr, usualTTL)
	return m
}

const (
	ours, phone = "10.0.0.5/24", "10.0.0.9:5353"

	probed    = "1>224.0.0.251:5353 ?ALL ^10.0.0.5/120"
	announced = "1>224.0.0.251:5353 10.0.0.5/120! +NSEC000140/120!"
)

func TestALinksLife(t *testing.T) {
	b := newBench(t)
	b.expectHealth(agent.Off, "no network")
	b.has(ours)
	b.hear(phone, query("kitchen.local", dns.TypeA, 0))
	b.pass(3*probeGap - 1)
	b.expect(probed, probed, probed)
	b.pass(time.Hour)
	b.expect(announced, announced, announced)
	b.expectHealth(agent.OK, "kitchen.local is 10.0.0.5 on eth0")
	b.has(ours)
	rig.Equal(t, b.tick(b.now), time.Time{})

	b.has("10.0.0.6/24")
	b.expect("1>224.0.0.251:5353 10.0.0.5/0")
	b.pass(probeGap)
	b.hear("10.0.0.5:5353", claiming("10.0.0.5", usualTTL)) // a late echo
	b.pass(time.Second)
	b.expectHealth(agent.OK, "10.0.0.6")
	b.lines = nil
	b.has()
	b.expect("1>224.0.0.251:5353 10.0.0.6/0")
}

func TestAServicesLife(t *testing.T) {
	const (
		instance = "kitchen._wyoming._tcp.local"
		offer    = " " + instance + "./120 kitchen.local.:10700/120! TXT/120!"
		answer   = "1>224.0.0.251:5353" + offer + " +10.0.0.5/120! +NSEC000140/120!"
	)
	b := newBench(t)
	b.service = lan.Service{Type: "_wyoming._tcp", Port: 10700}
	b.has(ours)
	b.pass(time.Hour)
	rig.Equal(t, b.lines[len(b.lines)-1], "1>224.0.0.251:5353 10.0.0.5/120!"+offer+" +NSEC000140/120!")
	b.lines = nil

	browse := query("_wyoming._tcp.local", dns.TypePTR, 0)
	knowing := browse
	knowing.Answers = b.offer(dns.ClassINET, usualTTL)[:1]
	b.hear(phone, knowing)
	b.hear(phone, query("_http._tcp.local", dns.TypePTR, 0))
	b.hear(phone, query("hall._wyoming._tcp.local", dns.TypeSRV, 0))
	b.expect()
	b.hear(phone, query("kitchen.local", dns.TypeA, 0))
	b.hear(phone, browse)
	b.hear(phone, browse) // too soon
	b.pass(time.Second)
	b.hear(phone, query(instance, dns.TypeSRV, 0))
	b.expect(announced, answer, answer)
	b.has()
	b.expect("1>224.0.0.251:5353 10.0.0.5/0 " + instance + "./0 kitchen.local.:10700/0 TXT/0")
}

func TestAnswers(t *testing.T) {
	knowing := func(ttl uint32) dns.Message {
		m := query("kitchen.local", dns.TypeA, 0)
		m.Answers = address4("10.0.0.5", ttl)
		return m
	}
	for name, c := range map[string]struct {
		has, from string
		asks      dns.Message
		want      []string
	}{
		"A":              {ours, phone, query("KITCHEN.local", dns.TypeA, 0), []string{announced}},
		"another name":   {ours, phone, query("hall.local", dns.TypeA, 0), nil},
		"a missing type": {ours, phone, query("kitchen.local", dns.TypeAAAA, 0), []string{"1>224.0.0.251:5353 NSEC000140/120! +10.0.0.5/120!"}},
		"known":          {ours, phone, knowing(60), nil},
		"nearly stale":   {ours, phone, knowing(59), []string{announced}},
		"QU, long after": {ours, phone, query("kitchen.local", dns.TypeA, topBit), []string{announced}},
		"legacy":         {ours, "10.0.0.9:4000", query("kitchen.local", dns.TypeA, 0), []string{"1>10.0.0.9:4000 ?A 10.0.0.5/10 +NSEC000140/10"}},
		"legacy, afar":   {ours, "10.9.9.9:4000", query("kitchen.local", dns.TypeA, 0), nil},
		"IPv6": {ours + " fe80::5/64 fd00::5/64", "[fe80::9]:5353", query("kitchen.local", dns.TypeAAAA, 0),
			[]string{"1>[ff02::fb]:5353 fd00::5/120! +10.0.0.5/120!"}},
		"HTTPS": {ours + " fe80::5/64", phone, query("kitchen.local", 65, 0),
			[]string{"1>224.0.0.251:5353 NSEC000440000008/120! +10.0.0.5/120! +fe80::5/120!"}},
	} {
		t.Run(name, func(t *testing.T) {
			b := settled(t, c.has, "192.168.1.5/24")
			b.hear(c.from, c.asks)
			b.expect(c.want...)
		})
	}
}

func TestUnicastAndRateLimits(t *testing.T) {
	b := settled(t, ours)
	for range 100 {
		b.hear(phone, query("kitchen.local", dns.TypeA, 0))
	}
	b.expect(announced)
	b.hear("10.9.9.9:5353", query("kitchen.local", dns.TypeA, topBit))
	b.receive(b.now, packet{b.pack(query("kitchen.local", dns.TypeA, 0)), 1, netip.MustParseAddrPort("10.9.9.9:5353"), netip.MustParseAddr("10.0.0.5")})
	b.expect()
	for range 100 {
		b.hear(phone, query("kitchen.local", dns.TypeA, topBit))
	}
	rig.Equal(t, len(b.lines), maxUnicasts)
	rig.Equal(t, b.lines[0], "1>10.0.0.9:5353 10.0.0.5/120! +NSEC000140/120!")
	b.lines = nil
	b.pass(probeGap)
	b.hear(phone, probing("10.0.0.9")) // a defence waits less
	b.expect(announced)
}

func TestConflicts(t *testing.T) {
	b := settled(t, ours, "10.0.0.6/24")
	b.hear("10.0.0.5:5353", claiming("10.0.0.77", usualTTL)) // Avahi, with an address that peep has yet to hear of
	b.hear("10.0.0.5:5353", probing("10.0.0.5"))
	b.hear(phone, claiming("10.0.0.6", usualTTL)) // a reflector, with the other interface's
	b.hear(phone, claiming("10.0.0.9", 0))
	b.hear("10.0.0.9:4000", claiming("10.0.0.9", usualTTL))
	b.pass(time.Minute)
	b.expect()

	b.hear(phone, claiming("10.0.0.9", usualTTL))
	b.pass(probeGap - 1)
	b.expect(probed)
	b.hear(phone, claiming("10.0.0.9", usualTTL))
	b.expectHealth(agent.Failed, "10.0.0.9 already answers to kitchen.local on eth0")
	b.hear(phone, query("kitchen.local", dns.TypeA, 0))
	b.pass(takenPause - 1)
	b.expect()
	b.pass(time.Second + 1)
	b.expectHealth(agent.OK, "10.0.0.5 on eth0, 10.0.0.6 on eth1")
}

func TestTheHigherAddressWinsATie(t *testing.T) {
	for rival, wins := range map[string]bool{"10.0.0.4": false, "10.0.0.200": true} {
		b := newBench(t, ours)
		b.pass(probeGap)
		b.hear(rival+":5353", probing(rival))
		b.pass(time.Second)
		rig.Equal(t, b.links[0].holds(), !wins)
	}
}

func TestAnOddNameHidesNoOtherQuestion(t *testing.T) {
	b := settled(t, ours)
	m := query("printer-v2.local", dns.TypeSRV, 0)
	m.Questions = append(m.Questions, query("kitchen.local", dns.TypeA, 0).Questions...)
	from := netip.MustParseAddrPort(phone)
	b.receive(b.now, packet{bytes.Replace(b.pack(m), []byte("-"), []byte("."), 1), 1, from, group(from.Addr()).Addr()})
	b.expect(announced)
}

// FuzzJunk holds that no packet makes peep panic, hang, or send one that does not parse.
func FuzzJunk(f *testing.F) {
	for _, m := range []dns.Message{probing("10.0.0.9"), claiming("10.0.0.9", 1)} {
		data := newBench(f).pack(m)
		for cut := range len(data) + 1 {
			f.Add(data[:cut])
		}
	}
	f.Add([]byte("\x00\x00\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff\xc0\x0c\x00\x01\x00\x01")) // a name that points at itself
	f.Fuzz(func(t *testing.T, data []byte) {
		b := settled(t, ours)
		for _, from := range []string{"10.0.0.9:4000", phone} {
			remote := netip.MustParseAddrPort(from)
			b.receive(b.now, packet{data, 1, remote, group(remote.Addr()).Addr()})
		}
		b.pass(time.Minute)
		b.expectHealth(agent.OK, "10.0.0.5")
	})
}
