package public

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"example.com/peep/internal/rig"
)

// Nothing is dialled here.
func TestAddressClasses(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2606:4700::1 2001:4860::1`,
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.1 169.254.0.1 172.16.0.1 172.31.255.255 192.0.0.8
			192.168.1.1 198.18.0.1 224.0.0.251 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 ::ffff:1.1.1.1 64:ff9b::a00:1
			64:ff9b:1::1 2001::1 2002:a00:1:: fc00::1 fd00::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 ff0e::1 2606:4700::1%eth0`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("isPublic(%s) is not %v", address, want)
			}
		}
	}
}

func TestAllowList(t *testing.T) {
	list, err := parseAllowList([]string{"NAS.local.", " 192.168.1.7/24", "10.0.0.1", "fd00::/8"})
	rig.Check(t, err)
	for address, want := range map[string]bool{"192.168.1.200": true, "192.168.2.1": false, "10.0.0.1": true, "10.0.0.2": false, "fd00::1": true} {
		rig.Equal(t, list.check(netip.MustParseAddr(address)) == nil, want)
	}
	rig.Equal(t, []bool{list.names("nas.Local"), list.names("x.nas.local")}, []bool{true, false})
	for _, entry := range []string{"", "http://nas", "nas:80", "*.local", "10.0.0.0/33"} {
		_, err := parseAllowList([]string{entry})
		rig.WantError(t, err, "entry 1")
	}
}

// resolver answers in memory: one.test is 127.0.0.1, two.test is 127.0.0.2, and both.test is both.
func resolver() *net.Resolver {
	records := map[string][]byte{"one.test.": {1}, "two.test.": {2}, "both.test.": {1, 2}}
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go func() {
			defer server.Close()
			var m dnsmessage.Message
			packet := make([]byte, 1024)
			if n, err := server.Read(packet); err != nil || m.Unpack(packet[2:n]) != nil {
				return
			}
			q := m.Questions[0]
			m.Response, m.Authoritative = true, true
			for _, last := range records[q.Name.String()] {
				if q.Type == dnsmessage.TypeA {
					header := dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}
					m.Answers = append(m.Answers, dnsmessage.Resource{Header: header, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, last}}})
				}
			}
			packet, _ = m.Pack()
			_, _ = server.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(packet))), packet...))
		}()
		return client, nil
	}}
}

// serve starts a server that notes its requests, and returns its port.
func serve(t *testing.T, ip string, asked chan<- string) string {
	listener, err := net.Listen("tcp", ip+":0")
	if err != nil {
		rig.Missing(t, "the loopback address "+ip, "ifconfig lo0 alias "+ip)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked <- ip + " " + r.Method + " " + r.Host; r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusBadGateway)
		} else if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	})}}
	server.Start()
	t.Cleanup(server.Close)
	return strings.TrimPrefix(server.URL, "http://"+ip)
}

func TestTransport(t *testing.T) {
	asked := make(chan string, 10)
	one, two := serve(t, "127.0.0.1", asked), serve(t, "127.0.0.2", asked)
	proxy := &url.URL{Scheme: "http", Host: "127.0.0.2" + two} // which is not allowed as a target
	for _, c := range []struct {
		allow   string
		proxy   *url.URL
		url     string
		asked   string
		refused bool
	}{
		{"127.0.0.1", nil, "http://one.test" + one, "127.0.0.1 GET one.test" + one, false},
		{"127.0.0.1", nil, "http://two.test" + two, "", true},
		{"127.0.0.1", nil, "http://[::ffff:127.0.0.2]" + two, "", true},
		{"one.test", nil, "http://127.0.0.1" + one, "", true},
		{"one.test", nil, "http://one.test" + one + "?to=http://two.test" + two, "127.0.0.1 GET one.test" + one, true},
		{"127.0.0.1", proxy, "https://one.test" + one, "127.0.0.2 CONNECT one.test" + one, false},
		{"127.0.0.1", proxy, "https://two.test" + two, "", true},
		{"127.0.0.1", proxy, "https://both.test" + two, "", true},
		{"127.0.0.1", proxy, "https://unknown.test", "", false},
		{"127.0.0.1", proxy, "http://127.0.0.2" + two, "", true},
		{"127.0.0.1", proxy, "http://one.test" + one + "?to=http://two.test" + two, "127.0.0.2 GET one.test" + one, true},
		{"unknown.test", proxy, "https://unknown.test", "127.0.0.2 CONNECT unknown.test:443", false},
	} {
		list, err := parseAllowList([]string{c.allow})
		rig.Check(t, err)
		client := http.Client{Transport: newTransport(list, resolver(), http.ProxyURL(c.proxy))}
		resp, err := client.Get(c.url)
		if err == nil {
			_, _ = io.Copy(io.Discard, resp.Body)
			resp.Body.Close()
		}
		var got string
		for len(asked) > 0 {
			got += <-asked
		}
		if _, refused := errors.AsType[Refusal](err); refused != c.refused || got != c.asked {
			t.Errorf("%+v: the servers got %q, and the error is %v", c, got, err)
		}
	}
}
