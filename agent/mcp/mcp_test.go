package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
)

func TestOfficialServer(t *testing.T) {
	web := func(opts sdk.StreamableHTTPOptions) func(*testing.T) string {
		return func(t *testing.T) string { return listen(t, streamable(official(opts.Stateless), opts)) }
	}
	for way, reach := range map[string]func(*testing.T) string{
		"stdio":           func(*testing.T) string { return self("handshake") },
		"stdio stateless": func(*testing.T) string { return self("stateless") },
		"events":          web(sdk.StreamableHTTPOptions{}),
		"json":            web(sdk.StreamableHTTPOptions{JSONResponse: true}),
		"http stateless":  web(sdk.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}),
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			b := start(t, "servers: [{name: s, %s}]", reach(t))
			rig.Equal(t, b.first, "mcp.s ok: tools: 12")
			echo := b.tool("mcp_s_echo")
			rig.Equal(t, []string{echo.Description, string(echo.Parameters), echo.Level.String()}, []string{"Repeat.", echoSchema, "owner"})
			for ask, want := range map[string]string{
				"/mcp_s_echo 厨房\nok": "厨房\nok",
				"/mcp_s_fail":        "error: no such lamp",
				"/mcp_s_data":        `{"degrees":21}`,
				"/mcp_s_media": "[image: image/png, 1000 bytes, not shown]\n[link: file:///a, A]\n[resource: file:///b]\nbee\n" +
					"[resource: file:///c, application/pdf, 5 bytes, not shown]",
			} {
				rig.Equal(t, b.ask(ask), want)
			}
			rig.WantError(t, <-b.begin(t.Context(), "mcp_s_echo", "[]"), "JSON object")
			if !strings.Contains(way, "stateless") {
				rig.Equal(t, b.ask("/mcp_s_ping"), "<nil>")
			}

			ctx, cancel := context.WithCancel(t.Context())
			waited := b.begin(ctx, "mcp_s_wait", "{}")
			rig.Equal(t, b.ask("/mcp_s_step"), "waiting")
			cancel()
			rig.WantError(t, <-waited, "outcome unknown")
			rig.Equal(t, b.ask("/mcp_s_step"), "cancelled")

			b.ask("/mcp_s_grow")
			b.health.Await(t, "tools: 13")
			rig.Equal(t, b.ask("/mcp_s_new"), "here")
			contains(t, b.ask("/mcp_s_huge"), "error: ", "more than 4 MiB")
		})
	}
}

func TestExpiredSessionIsRenewed(t *testing.T) {
	t.Parallel()
	server := official(false)
	b := start(t, "servers: [{name: s, %s}]", listen(t, streamable(server, sdk.StreamableHTTPOptions{})))
	for range 3 {
		for session := range server.Sessions() {
			rig.Check(t, session.Close())
		}
		rig.Equal(t, b.ask("/mcp_s_echo again"), "again")
	}
	b.close()
	rig.Equal(t, len(slices.Collect(server.Sessions())), 0)
	if strings.Contains(b.health.String(), "failed") {
		t.Error(&b.health)
	}
}

func TestSessionThatIsForgottenWithA400IsRenewed(t *testing.T) {
	t.Parallel()
	var session atomic.Int32
	serve := lists(named("t")...)
	b := start(t, "servers: [{name: s, %s}]", listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now := fmt.Sprint(session.Load())
		if id := r.Header.Get("Mcp-Session-Id"); id != "" && id != now {
			http.Error(w, "Bad Request: No valid session ID provided", http.StatusBadRequest)
			return
		}
		w.Header().Set("Mcp-Session-Id", now)
		serve(w, r)
	})))
	session.Add(1)
	rig.Equal(t, b.ask("/mcp_s_t"), "[no output]")
}

func TestSchemasAreMadeFitForProviders(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		`{"properties":{"z":{"type":"array","items":{}},"a":{}}}`: `{"properties":{"z":{"type":"array","items":{}},"a":{}},"type":"object"}`,
		`{"properties":{"a":{"anyOf":[{"type":"array"},{"type":["array","null"],"maxItems":9007199254740993}]}}}`: `{"properties":{"a":{"anyOf":` +
			`[{"items":{},"type":"array"},{"items":{},"maxItems":9007199254740993,"type":["array","null"]}]}},"type":"object"}`,
		`{"properties":{"a":{"type":"string"}},"not":{},"oneOf":[true,{"properties":{"a":{"const":"x"},"b":{"type":"array"}},"required":["b"]}]}`: `{"properties":` +
			`{"a":{"type":"string"},"b":{"items":{},"type":"array"}},"type":"object"}`,
		`{"anyOf":[{"properties":{"do":{"const":"on"}}},{"properties":{"do":{"const":"off"}}}]}`: `{"properties":` +
			`{"do":{"anyOf":[{"const":"on"},{"const":"off"}]}},"type":"object"}`,
	} {
		b := start(t, "servers: [{name: s, %s}]", listen(t, lists(`{"name":"t","inputSchema":`+given+`}`)))
		rig.Equal(t, string(b.tool("mcp_s_t").Parameters), want)
	}
}

func TestLostCallIsNotSentAgain(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	b := start(t, "servers: [{name: s, %s}]", listen(t, scripted(func(w http.ResponseWriter, method string) string {
		if method == "tools/list" {
			return `{"tools":[{"name":"pay"}]}`
		}
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusBadGateway)
		case 3:
			w.Header().Set("Content-Type", "text/event-stream")
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		}
		return `{}`
	})))
	for range 3 {
		contains(t, b.ask("/mcp_s_pay"), "error: outcome unknown")
	}
	rig.Equal(t, b.ask("/mcp_s_pay"), "[no output]")
	rig.Equal(t, calls.Load(), 4)
}

func TestNamesAreSafeAndUnique(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 100)
	first := listen(t, lists(named("z", "b_c", "get.it", "get it", "get_it", "z", "灯", "门", long+"1", long+"2", "")...))
	b := start(t, "servers: [{name: a, %s}, {name: a_b, %s}]", first, listen(t, lists(named("c")...)))
	names := b.names()
	rig.Equal(t, len(names), 10)
	rig.Equal(t, slices.IsSorted(names), true)
	contains(t, strings.Join(names, " ")+" ", "mcp_a_z ", "mcp_a_get_it ", "mcp_a_b_c ")
	for _, name := range names {
		rig.Equal(t, regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`).MatchString(name), true)
	}
	alone := start(t, "servers: [{name: a, %s}, {name: a_b, command: /absent}]", first)
	rig.Equal(t, alone.names(), slices.DeleteFunc(names, func(name string) bool { return name == "mcp_a_b_c" }))
}

func TestLimits(t *testing.T) {
	t.Parallel()
	tools := []string{
		`{"name":"a","inputSchema":{"type":"array"}}`,
		fmt.Sprintf(`{"name":"b","inputSchema":{"title":%q}}`, strings.Repeat("x", 9000)),
		fmt.Sprintf(`{"name":"c","description":%q,"inputSchema":{"required":null}}`, strings.Repeat("é", 9000)),
	}
	for i := range 100 {
		tools = append(tools, named(fmt.Sprint("t", i))...)
	}
	b := start(t, "servers: [{name: s, %s}, {name: other, %s}]", listen(t, lists(tools...)), listen(t, lists()))
	contains(t, b.first, "tools: 48", "a is left out", "over 8 KiB", "53 more are past its limit")
	rig.Equal(t, len(b.tool("mcp_s_c").Description), 1003)
	rig.Equal(t, string(b.tool("mcp_s_c").Parameters), `{"properties":{},"type":"object"}`)
}

func TestLimitsOfAnOffer(t *testing.T) {
	t.Parallel()
	// described are tools whose descriptions have these sizes.
	described := func(sizes ...int) http.Handler {
		var tools []string
		for i, size := range sizes {
			tools = append(tools, fmt.Sprintf(`{"name":"t%d","description":%q}`, i, strings.Repeat("x", size)))
		}
		return lists(tools...)
	}
	paged := func(pages int32) http.Handler {
		var sent atomic.Int32
		return scripted(func(_ http.ResponseWriter, method string) string {
			if method == "tools/list" && sent.Add(1) == pages {
				return `{"tools":[{"name":"last"}]}`
			}
			return `{"tools":[],"nextCursor":"on"}`
		})
	}
	offer := func(server http.Handler) *bench { return start(t, "servers: [{name: s, %s}]", listen(t, server)) }
	const kib = 1024 - len(`{"properties":{},"type":"object"}`)
	for _, c := range []struct {
		server http.Handler
		tools  int
		says   string
	}{
		{described(make([]int, 96)...), 96, ""},
		{described(make([]int, 97)...), 96, "1 more are past its limit of 96 tools"},
		{described(slices.Repeat([]int{kib}, 48)...), 48, ""},
		{described(append(slices.Repeat([]int{kib}, 47), kib+1)...), 47, "or 48 KiB"},
		{paged(100), 1, ""},
		{paged(101), 0, "past 100 pages"},
	} {
		b := offer(c.server)
		rig.Equal(t, len(b.tools()), c.tools)
		contains(t, b.first, c.says)
	}
	tools, whole := offer(described(1000, 1001)).tools(), strings.Repeat("x", 1000)
	rig.Equal(t, []string{tools[0].Description, tools[1].Description}, []string{whole, whole + "…"})
}

func TestTheLimitOfServers(t *testing.T) {
	t.Parallel()
	url, servers := listen(t, lists(named("a")...)), ""
	for i := range 17 {
		servers += fmt.Sprintf("{name: s%d, %s},", i+1, url)
	}
	b := start(t, "servers: [%s]", servers)
	rig.Equal(t, len(b.tools()), 16)
	contains(t, fmt.Sprint(b.host.Status().Health), "mcp.s17 failed the limit is 16 servers")
}

func TestAllowListLevelAndConfirm(t *testing.T) {
	t.Parallel()
	b := start(t, "servers: [{name: s, %s, level: Household, tools: [read, 'Write*'], confirm: [mcp_s_write_all, wirte]}]",
		listen(t, lists(named("read", "write", "write.all", "erase")...)))
	rig.Equal(t, b.names(), []string{"mcp_s_read", "mcp_s_write", "mcp_s_write_all"})
	rig.Equal(t, b.tool("mcp_s_read").Level, agent.Household)
	contains(t, b.first, `"wirte" matches none`)
	contains(t, b.ask("/mcp_s_write_all n=1"), `needs a yes to call the tool "write_all" of the server "s" with {"n":1}`)
	rig.Equal(t, b.ask("/mcp_s_write"), "[no output]")
}

func TestBrokenServerDisablesOnlyItself(t *testing.T) {
	t.Parallel()
	var strayed atomic.Bool
	elsewhere := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	answers := func(status int, body string) string {
		return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", strings.Split(elsewhere, `"`)[1])
			w.WriteHeader(status)
			fmt.Fprint(w, strings.ReplaceAll(body, "KEY", strings.TrimPrefix(r.Header.Get("X-Key"), "Bearer ")))
		})) + ", headers: ['X-Key: Bearer sesame-1']"
	}
	good := listen(t, lists(named("t")...))
	for entry, want := range map[string]string{
		"command: x":                                 "mcp#2 failed: this entry of mcp.servers needs a name",
		"name: good, command: x":                     "mcp#2 failed: an earlier server has the name",
		"name: s":                                    "a command or a url",
		"name: s, url: 'nas:3000'":                   "its url is not one",
		"name: s, command: x, level: root":           "use one of owner",
		"name: s, command: x, env: [sesame-1]":       "item 1 of its env",
		"name: s, command: x, headers: [A=sesame-1]": "headers go with a url",
		"name: s, command: no-such-program --flag":   "cannot be started",
		"name: s, command: sh, args: [-c, 'echo bad key $K >&2; exit 2'], env: K=sesame-1": "ended (exit status 2): try its command by hand; its last words: bad key [hidden]",
		"name: s, command: yes, args: [" + strings.Repeat("y", 200) + "]":                  "its output is not MCP",
		"name: s, " + answers(401, `{"jsonrpc":"2.0","error":{"message":"KEY is wrong"}}`): "(HTTP 401: [hidden] is wrong): check the key",
		"name: s, " + answers(404, "<html>"):                                               "often ends in /mcp",
		"name: s, " + answers(200, "<html>"):                                               "its answer is not MCP",
		"name: s, " + answers(307, ""):                                                     "redirects",
		"name: s, " + answers(200, `{"jsonrpc":"2.0","result":{"protocolVersion":"1"}}`):   `revision "1"`,
	} {
		b := start(t, "servers: [{name: good, %s}, {%s}]", good, entry)
		contains(t, b.first, "mcp.good ok", " failed: ", want)
		rig.Equal(t, b.names(), []string{"mcp_good_t"})
		rig.Equal(t, strings.Contains(b.first, "sesame"), false)
	}
	rig.Equal(t, strayed.Load(), false)
}
