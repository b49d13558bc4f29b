package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// FuzzAnswer holds that the three framings agree on an answer, and that what it holds can go to a model.
func FuzzAnswer(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"a"},{"resource":{"uri":"u","blob":"AA=="}}],"structuredContent":{"a":1}}}`)
	f.Add(`{"jsonrpc":"2.0","id":1,"result":{"type":"object","properties":{"a":{"type":"string"}},"required":null}}`)
	f.Add("event: message\ndata: {\"jsonrpc\":\"2.0\",\ndata: \"id\":1,\"error\":{\"code\":1}}\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		rig.Frugal(t, len(text))
		e := &endpoint{hear: func(message) {}}
		_, _ = e.readStream(strings.NewReader(text), []byte("1"))
		m, err := readJSON(strings.NewReader(text))
		if err != nil || m.Method != "" || m.ID == nil || strings.ContainsAny(text, "\r\n") {
			return
		}
		streamed, err := e.readStream(strings.NewReader(": hello\r\ndata: "+text+"\r\n\r\n"), m.ID)
		rig.Check(t, err)
		rig.Equal(t, encode(streamed), encode(m))

		var c child
		piped := make(chan message, 1)
		c.waiting.Store(string(m.ID), piped)
		rig.Check(t, c.read(strings.NewReader("a banner\n"+text), e.hear))
		rig.Equal(t, encode(<-piped), encode(m))

		if r := (result{}); json.Unmarshal(m.Result, &r) == nil && r.String() == "" {
			t.Error("the result is empty, which some providers refuse")
		}
		if schema, err := parameters(m.Result); err == nil && (!json.Valid(schema) || len(schema) > maxSchema) {
			t.Errorf("it offers the schema %s", schema)
		}
	})
}
