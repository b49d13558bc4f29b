package broker

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/url"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestLimitsOfPairing(t *testing.T) {
	l := logins{host: agenttest.Kernel(t, agenttest.Tape(t)).Host(name)}
	var first phone
	for range maxPasswords + 1 {
		first.newPassword()
	}
	rig.Equal(t, len(first.Passwords), maxPasswords)
	for i := range maxPhones {
		rig.Check(t, l.edit(fmt.Sprint("p", i), func(*phone) {}))
	}
	rig.WantError(t, l.edit("more", func(*phone) {}), "100 phones are paired")
}

func TestLimitsOfThePagesLogin(t *testing.T) {
	ada := newHome(t, "").pair("ada")
	site, err := url.Parse(ada.Link)
	rig.Check(t, err)
	login := func(headSize, formSize int) error {
		form := rig.Padded(fmt.Sprintf(`{"username":"ada","password":%q`, ada.Password), formSize-1) + "}"
		head := rig.Padded(fmt.Sprintf("POST /login HTTP/1.0\r\nHost: hall\r\nContent-Length: %d\r\nCookie:", formSize), headSize-4) + "\r\n\r\n"
		conn, err := net.Dial("tcp", "127.0.0.1:"+site.Port())
		rig.Check(t, err)
		defer conn.Close()
		_, _ = io.WriteString(conn, head+form) // the refusal may come first
		if answer, _ := io.ReadAll(conn); !bytes.HasPrefix(answer, []byte("HTTP/1.0 200")) {
			return fmt.Errorf("%q", answer)
		}
		return nil
	}
	rig.Edge(t, 4<<10, func(n int) error { return login(100, n) }, "at most 4 KiB")
	rig.Edge(t, 20<<10, func(n int) error { return login(n, 100) }, "431") // net/http adds 4 KiB to MaxHeaderBytes
}
