package tools_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"example.com/peep/agent/tools"
)

func TestLimitsOfAFetch(t *testing.T) {
	url := serve(t, "127.0.0.1", func(w http.ResponseWriter, r *http.Request) {
		if left, _ := strconv.Atoi(r.URL.Path[1:]); left > 0 {
			http.Redirect(w, r, fmt.Sprint("/", left-1), http.StatusFound)
		}
		fmt.Fprint(w, "here")
	})
	b, long := newBench(t, tools.Fetch(), allowOne), url+"/"+strings.Repeat("x", 4<<10-1-len(url))
	b.do(args{"url": url + "/5"})
	b.fails(args{"url": url + "/6"}, "more than 5 redirects")
	b.do(args{"url": long})
	b.fails(args{"url": long + "x"}, "at most 4 KiB")
}
