package public

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"

	"example.com/peep/internal/resend"
)

// connectTimeout ends a dial or a handshake, which can outlive its request.
const connectTimeout = 20 * time.Second

// Transport reaches public addresses, and the hosts, addresses and CIDR ranges
// in allow. It honours HTTPS_PROXY and the like; the proxy may be private.
func Transport(allow []string) (http.RoundTripper, error) {
	list, err := parseAllowList(allow)
	return newTransport(list, net.DefaultResolver, http.ProxyFromEnvironment), err
}

type transport struct {
	allow    allowList
	resolver *net.Resolver
	guarded  *http.Transport // checks each address as it connects
	trusting *http.Transport // for proxies, and for hosts that are allowed by name
}

func newTransport(allow allowList, resolver *net.Resolver, proxy func(*http.Request) (*url.URL, error)) *transport {
	over := func(d net.Dialer) *http.Transport {
		d.Resolver, d.Timeout = resolver, connectTimeout
		return &http.Transport{
			DialContext: d.DialContext, TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2: true, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10,
		}
	}
	t := &transport{allow: allow, resolver: resolver, trusting: over(net.Dialer{Control: resend.Soon})}
	t.trusting.Proxy = proxy
	t.guarded = over(net.Dialer{Control: func(network, address string, conn syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return cmp.Or(allow.check(to.Addr()), resend.Soon(network, address, conn))
	}})
	return t
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	host := req.URL.Hostname()
	if t.allow.names(host) {
		return t.trusting.RoundTrip(req)
	}
	proxy, err := t.trusting.Proxy(req)
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return t.guarded.RoundTrip(req)
	}
	if err := t.checkAll(req.Context(), host); err != nil {
		return nil, err
	}
	return t.trusting.RoundTrip(req)
}

// checkAll stands in for the check at dial time where a proxy dials, and may pick any of the addresses.
func (t *transport) checkAll(ctx context.Context, host string) error {
	addrs, err := t.resolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return err
	}
	for _, a := range addrs {
		if err := t.allow.check(a.Unmap()); err != nil { // the resolver gives IPv4 in either form
			return err
		}
	}
	return nil
}
