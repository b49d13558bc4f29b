package server

import (
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/internal/rig"
)

func TestFiltersAreLimited(t *testing.T) {
	bench(t, func(t *testing.T, s *Server, _ peer) {
		ada := dial(t, s).login(connect("ada", "a"))
		for _, filter := range []string{"bob", "ada/more", "$SYS/#", "$share/g/ada", "$share/g/#"} {
			rig.Equal(t, ada.subscribe(filter), false)
		}
		for i := range maxFilters + 1 {
			rig.Equal(t, ada.subscribe(strings.Repeat("+/", i)+"#"), i < maxFilters)
		}
		bob := dial(t, s).login(connect("bob", "b"))
		for _, n := range []int{maxFilter, maxFilter + 1, 10 * maxFilter} {
			rig.Equal(t, bob.subscribe(rig.Padded("+/", n)), n == maxFilter)
		}
	})
}

func TestAReaderWhoFallsBehindIsCutOffAndNotSkipped(t *testing.T) {
	bench(t, func(t *testing.T, s *Server, host peer) {
		ada := dial(t, s).login(connect("ada", "a"))
		ada.subscribe("ada")
		for range maxUnacknowledged {
			host.publish("ada", "x", 1, false)
			rig.Equal(t, ada.next(), "x")
		}
		host.publish("ada", "one more", 1, false)
		n, _ := ada.Read(make([]byte, 1))
		rig.Equal(t, n, 0)
	})
}

func TestTheLimitOfWhatIsUnread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, _ := net.Pipe()
		c := newClient(conn, "", false)
		for i, size := range []int{maxUnsent, 1, 1} { // the last finds one byte too many ahead of it
			_, err := c.Write(make([]byte, size))
			rig.Equal(t, []bool{err != nil, c.open.Err() != nil}, []bool{i == 2, i == 2})
		}
	})
}

func TestAFloodIsReadSlowly(t *testing.T) {
	for _, c := range []struct{ size, counts int }{{1, 1}, {9 * packetUnit, 10}} {
		bench(t, func(t *testing.T, s *Server, host peer) {
			eve, payload := dial(t, s).login(connect("eve", "e")), strings.Repeat("x", c.size)
			takes := func(packets int) time.Duration {
				began := time.Now()
				for range packets / c.counts {
					eve.publish("eve", payload, 0, false)
					host.next()
				}
				return time.Since(began).Round(time.Millisecond)
			}
			time.Sleep(time.Second) // the login was a packet too
			rig.Equal(t, []time.Duration{takes(packetBurst), takes(packetRate)}, []time.Duration{0, time.Second})
		})
	}
}
