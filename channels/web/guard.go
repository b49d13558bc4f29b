package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// answersTo admits the names that no stranger can register. Another site could
// point its own name at peep's address, and so seem to be peep's page.
func (p *plugin) answersTo(hostport string) bool {
	host := hostOf(hostport)
	if _, err := netip.ParseAddr(host); err == nil || !strings.Contains(host, ".") {
		return !strings.ContainsAny(host, ";,'")
	}
	local := func(suffix string) bool { return strings.HasSuffix(host, suffix) }
	return slices.ContainsFunc([]string{".local", ".localhost", ".lan", ".home", ".home.arpa", ".internal"}, local) ||
		slices.ContainsFunc(p.config.Hosts, func(own string) bool { return hostOf(own) == host })
}

// hostOf takes the name out of a host and port, or a whole URL.
func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		address = u.Host
	}
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: address}).Hostname()), ".")
}

// guarded keeps out other sites' pages. Only browsers name an origin.
func (p *plugin) guarded(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		origin, _ := url.Parse(r.Header.Get("Origin"))
		switch {
		case r.Header.Get("Origin") != "" && (origin == nil || !strings.EqualFold(origin.Host, r.Host)):
			http.Error(w, "only peep's own page may do that; a proxy must pass the Host header on", http.StatusForbidden)
		case p.broker == nil:
			http.Error(w, "peep's own broker is off: take broker out of peep.yaml to use the page", http.StatusServiceUnavailable)
		default:
			handle(w, r)
		}
	}
}
