package tools_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"example.com/peep/agent/tools"
	"example.com/peep/internal/rig"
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

// edge holds a call to a limit, as [rig.Edge] does. The call is given a text of that many bytes.
func (b *bench) edge(limit int, call func(text string) args, parts ...string) {
	b.t.Helper()
	rig.Edge(b.t, limit, func(n int) error {
		_, err := b.tryIn("test", call(strings.Repeat("x", n)))
		return err
	}, parts...)
}

func TestLimitsOfAPage(t *testing.T) {
	b, text := newBench(t, tools.Fetch(), allowOne), strings.Repeat("x", 48<<10)
	const cut = "\n[The rest of the page is left out.]"
	for _, c := range []struct{ kind, body, want string }{
		{"text/plain", text, text},
		{"text/plain", text + "y", text + "…" + cut},
		{"text/html", rig.Padded("<p>Tea<!--", 2<<20), "Tea"},
		{"text/html", rig.Padded("<p>Tea<!--", 2<<20+1), "Tea" + cut},
	} {
		_, got, _ := strings.Cut(b.do(args{"url": page(t, c.kind, c.body)}), "\n")
		rig.Equal(t, got, c.want)
	}
}

func TestLimitsOfAFile(t *testing.T) {
	b := newBench(t, tools.Files(), "")
	b.edge(255, func(name string) args { return file("write", name, "text", "x") }, "at most 255 bytes")
	b.edge(1<<20, func(text string) args {
		b.put("workspace/a", text)
		return file("read", "a")
	}, "larger than 1024 KiB")
	b.edge(1<<20, func(text string) args {
		b.put("workspace/a", text[2:]+"\n")
		return file("edit", "a", "text", "y")
	}, "larger than 1024 KiB")
}

func TestLimitsOfWhatAnOwnerMustRead(t *testing.T) {
	const limit = 8 << 10
	files, shell := newBench(t, tools.Files(), ""), newBench(t, tools.Shell(), "enabled: true")
	for b, call := range map[*bench]func(string) args{
		files: func(text string) args { return file("write", "self/SOUL.md", "text", text) },
		shell: func(text string) args { return args{"command": "#" + text[1:]} },
	} {
		b.do(call(strings.Repeat("x", limit)))
		b.fails(call(strings.Repeat("x", limit+1)), "may have 8 KiB")
		rig.Equal(t, len(b.asked), 1)
	}
}

func TestTheLimitOfOutput(t *testing.T) {
	b, end := newBench(t, tools.Shell(), "enabled: true"), strings.Repeat("x", 8<<10)
	for middle, want := range map[string]string{"": "", "y": "\n[1 bytes left out]\n"} {
		b.put("workspace/out", end+middle+end)
		b.want(args{"command": "cat out"}, "[exit status 0]\n"+end+want+end)
	}
}

func TestLimitsOfLists(t *testing.T) {
	b := newBench(t, tools.Lists(), "")
	b.edge(200, func(item string) args { return list("add", "long", item) }, "200 bytes")
	var items []string
	for i := range 499 {
		items = append(items, fmt.Sprint(i))
	}
	b.do(list("add", "long", items...))
	b.fails(list("add", "long", "more"), "500 items", "nothing was added")
	b.want(list("show", ""), "Lists: long (500).")
	for _, name := range items[:49] {
		b.do(list("add", name, "a"))
	}
	b.fails(list("add", "more", "a"), "50 lists")
}

func TestLimitsOfASearch(t *testing.T) {
	b := brave(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"type":"search"}`) })
	b.edge(50, func(text string) args { return args{"query": strings.Repeat("a ", len(text))} }, "50 words")
	b.edge(400, func(text string) args { return args{"query": strings.Repeat("é", len(text))} }, "400 characters")
}
