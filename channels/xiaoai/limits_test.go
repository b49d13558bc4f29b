package xiaoai

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func TestTheLimitOfSpeakers(t *testing.T) {
	rig.Edge(t, maxSpeakers, func(n int) error {
		c := defaults()
		c.User, c.Password = user, password
		for i := range n {
			c.Speakers = append(c.Speakers, settings{Name: fmt.Sprint(i)})
		}
		return c.check()
	}, "the limit is 16")
}

func TestTheLimitOfAnAnswer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		_, _ = io.WriteString(w, rig.Padded("{}", size))
	}))
	defer server.Close()
	c := cloud{client: server.Client()}
	rig.Edge(t, maxAnswer, func(n int) error {
		_, err := c.send(t.Context(), request{url: fmt.Sprint(server.URL, "?", n)})
		return err
	}, "over the limit of 1 MiB")
}

func TestTheLimitOfNotices(t *testing.T) {
	s := speaker{plugin: &plugin{host: agenttest.Host(t), now: agenttest.Noon}}
	for i := range 10 * maxNotices {
		s.queue(fmt.Sprint(i))
		rig.Equal(t, s.notices[0].text, fmt.Sprint(max(0, i+1-maxNotices)))
	}
}
