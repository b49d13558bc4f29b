package telegram

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/remote"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/telegramtest"
)

func TestLimitsOfABurst(t *testing.T) {
	r := run{plugin: &plugin{after: func(time.Duration) <-chan time.Time { return nil }}}
	for _, c := range []struct {
		each post
		fit  int
	}{{post{}, maxBurst}, {post{Text: strings.Repeat("x", maxBurstText/8)}, 8}, {post{Photo: "id"}, maxPhotos}} {
		c.each.To.Chat = family
		posts := make(chan *post, c.fit)
		for _, p := range append(slices.Repeat([]*post{&c.each}, c.fit-1), &post{To: c.each.To, Text: "x", Photo: c.each.Photo}) {
			posts <- p
		}
		burst, next := r.gather(t.Context(), &c.each, posts)
		rig.Equal(t, len(burst), c.fit)
		rig.Equal(t, next != nil || len(posts) == 1, true) // for another turn
	}
}

func TestTheLimitOfAnAnswer(t *testing.T) {
	server := telegramtest.New(t)
	a := api{remote.Server{URL: server.URL, Key: telegramtest.Token}, remote.Private(time.Minute)}
	rig.Edge(t, maxAnswer, func(n int) error {
		server.Fail("getMe", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, rig.Padded(`{"ok":true}`, n)) })
		return a.call(t.Context(), "getMe", nil, nil)
	}, "over the limit of 4 MiB")
}
