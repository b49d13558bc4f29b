package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"example.com/peep/internal/rig"
)

// TestMain is also the child that the stdio tests start.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		fmt.Println("a banner\n{\"level\":\"info\",\"id\":1}")
		_ = official(os.Args[2] == "stateless").Run(context.Background(), &sdk.StdioTransport{})
		return
	}
	rig.Isolate()
	goleak.VerifyTestMain(m)
}

func self(era string) string { return fmt.Sprintf("command: %q, args: [serve, %s]", os.Args[0], era) }

func say(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

const echoSchema = `{"properties":{"text":{"type":"string","x-mcp-header":"Text"}},"required":["text"],"type":"object"}`

// official is the SDK's server, in pages of three. If stateless, it has no handshake.
func official(stateless bool) *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "official"}, &sdk.ServerOptions{PageSize: 3})
	s.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if stateless && method == "initialize" {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "only 2026-07-28"}
			}
			return next(ctx, method, req)
		}
	})
	add := func(name string, run func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult) {
		s.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return run(ctx, req), nil
			})
	}
	fixed := func(name string, result *sdk.CallToolResult) {
		add(name, func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult { return result })
	}
	sdk.AddTool(s, &sdk.Tool{Name: "echo", Description: "Repeat.", InputSchema: json.RawMessage(echoSchema)},
		func(_ context.Context, _ *sdk.CallToolRequest, in map[string]string) (*sdk.CallToolResult, any, error) {
			return say(in["text"]), nil, nil
		})
	failure := new(sdk.CallToolResult)
	failure.SetError(errors.New("no such lamp"))
	fixed("fail", failure)
	fixed("data", &sdk.CallToolResult{Content: []sdk.Content{}, StructuredContent: map[string]int{"degrees": 21}})
	fixed("media", &sdk.CallToolResult{Content: []sdk.Content{
		&sdk.ImageContent{MIMEType: "image/png", Data: make([]byte, 1000)},
		&sdk.ResourceLink{URI: "file:///a", Name: "A"},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "file:///b", Text: "bee"}},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "file:///c", MIMEType: "application/pdf", Blob: make([]byte, 5)}},
	}})
	add("huge", func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult {
		return say(strings.Repeat("x", 5<<20))
	})
	add("env", func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult {
		return say(strings.Join(os.Environ(), "\n"))
	})
	add("pid", func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult { return say(fmt.Sprint(os.Getpid())) })
	add("ping", func(ctx context.Context, req *sdk.CallToolRequest) *sdk.CallToolResult {
		return say(fmt.Sprint(req.Session.Ping(ctx, nil)))
	})
	add("grow", func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult {
		fixed("new", say("here"))
		return say("grown")
	})
	add("crash", func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult {
		fmt.Fprintf(os.Stderr, "Error: the key %s is spent\n    at main.js:1\n", os.Getenv("KEY"))
		os.Exit(3)
		return nil
	})
	steps := make(chan string, 2)
	add("wait", func(ctx context.Context, _ *sdk.CallToolRequest) *sdk.CallToolResult {
		steps <- "waiting"
		<-ctx.Done()
		steps <- "cancelled"
		return say("")
	})
	add("step", func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult { return say(<-steps) })
	return s
}

func streamable(s *sdk.Server, opts sdk.StreamableHTTPOptions) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, &opts)
}

// listen serves on loopback, and returns the line of config that leads there.
func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return fmt.Sprintf("url: %q", server.URL+"/mcp")
}

// scripted is a server with no session, whose answer gives the result for each method but the handshake.
func scripted(answer func(w http.ResponseWriter, method string) (result string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var m struct {
			ID     json.RawMessage
			Method string
		}
		if json.NewDecoder(r.Body).Decode(&m) != nil || m.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		result := `{"protocolVersion":"2025-03-26"}`
		if m.Method != "initialize" {
			result = answer(w, m.Method)
		}
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		fmt.Fprintf(w, ": hello\r\nid: 1\r\ndata:\r\n\r\nevent: message\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata:\"id\":%s,\"result\":%s}\r\n\r\n", m.ID, result)
	}
}

func lists(tools ...string) http.HandlerFunc {
	return scripted(func(http.ResponseWriter, string) string { return `{"tools":[` + strings.Join(tools, ",") + `]}` })
}

func named(names ...string) (tools []string) {
	for _, name := range names {
		tools = append(tools, fmt.Sprintf(`{"name":%q}`, name))
	}
	return tools
}
