package player

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
)

func TestTheLimitOfARequest(t *testing.T) {
	l := library{stations: []station{{Name: "Jazz"}}}
	rig.Edge(t, maxWhat, func(n int) error { _, err := l.find(rig.Padded("jazz", n), agent.Guest); return err }, "longer than 4 KiB")
}

func TestLimitsOfPlaylists(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, req *http.Request) { // /2 lists /1, which lists the stream
		if depth, _ := strconv.Atoi(req.URL.Path[1:]); depth > 0 {
			w.Header().Set("Content-Type", "audio/x-mpegurl")
			fmt.Fprintf(w, "http://%s/%d\n", req.Host, depth-1)
		}
	})
	w, err := newWeb(config{Stations: []station{{"Jazz", url}}})
	rig.Check(t, err)
	rig.Edge(t, maxNesting, func(n int) error {
		d, err := w.fetch(t.Context(), fmt.Sprint(url, "/", n), 0)
		if err == nil {
			d.Close()
		}
		return err
	}, "nest more than 3 deep")

	const first, last = "http://radio.example/first", "http://radio.example/last"
	for size, want := range map[int][]string{maxPlaylist: {first, last}, maxPlaylist + 1: {first}, 10 * maxPlaylist: {first}} {
		entries, err := readPlaylist(strings.NewReader(rig.Padded(first+"\n", size-len(last)) + last))
		rig.Check(t, err)
		rig.Equal(t, entries, want)
	}
}

func TestLimitsOfAFolder(t *testing.T) {
	found := func(ahead int, called string) int {
		return len(new(library).search(rig.Crowded(fstest.MapFS{"last.mp3": {}}, ahead, called), "", hasWords))
	}
	rig.Equal(t, []int{found(maxQueue-1, "a.mp3"), found(maxQueue, "a.mp3"), found(10*maxQueue, "a.mp3")}, []int{maxQueue, maxQueue, maxQueue})
	rig.Equal(t, []int{found(maxEntries-1, "a"), found(maxEntries, "a")}, []int{1, 0})
}
