package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"example.com/peep/internal/remote"
)

// probe asks a server about itself. Many will not say, so a failure is only an empty answer.
type probe struct {
	ctx    context.Context
	server remote.Server
	model  string
}

// Size asks for the context's size in tokens. It is 0 if the server does not
// tell; a cloud is not asked.
func (d Dialect) Size(ctx context.Context, server remote.Server) int {
	if d.size == nil {
		return 0
	}
	return d.size(probe{ctx, server, d.Model})
}

// Warm has Ollama load the model. It drops a load whose request is given up,
// so a slow one would otherwise never end while a fallback stands by.
func (d Dialect) Warm(ctx context.Context, server remote.Server) {
	p := probe{ctx, server, d.Model}
	body, _ := json.Marshal(Fields{"model": d.Model}) // a string always encodes
	p.do(http.MethodPost, p.root()+"/api/generate", body, new(any))
}

// Models lists the names of the server's chat models.
func Models(ctx context.Context, server remote.Server) (names []string) {
	for _, m := range (probe{ctx: ctx, server: server}).list() {
		if !strings.Contains(m.ID, "embed") {
			names = append(names, m.ID)
		}
	}
	return names
}

type listed struct {
	ID   string
	Size int `json:"max_model_len"`
}

func (p probe) list() []listed {
	var list struct{ Data []listed }
	p.do(http.MethodGet, strings.TrimRight(p.server.URL, "/")+"/models", nil, &list)
	return list.Data
}

func listedSize(p probe) int {
	for _, m := range p.list() {
		if m.ID == p.model {
			return m.Size
		}
	}
	return 0
}

func llamaSize(p probe) int {
	var props struct {
		Slot struct {
			Size int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	p.do(http.MethodGet, p.root()+"/props?model="+url.QueryEscape(p.model), nil, &props)
	return props.Slot.Size
}

// ollamaSize asks what is running: /api/show has only what the model was trained for.
func ollamaSize(p probe) int {
	var running struct {
		Models []struct {
			Name string
			Size int `json:"context_length"`
		}
	}
	p.do(http.MethodGet, p.root()+"/api/ps", nil, &running)
	for _, m := range running.Models {
		if strings.EqualFold(m.Name, p.model) || strings.EqualFold(m.Name, p.model+":latest") {
			return m.Size
		}
	}
	return 0
}

// root is where the server's own API is, beside the OpenAI-style one.
func (p probe) root() string { return strings.TrimSuffix(strings.TrimRight(p.server.URL, "/"), "/v1") }

func (p probe) do(method, address string, body []byte, into any) {
	req, err := http.NewRequestWithContext(p.ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return
	}
	if p.server.Key != "" {
		req.Header.Set("Authorization", "Bearer "+p.server.Key)
	}
	resp, err := remote.HTTP.Do(req)
	if err != nil {
		return
	}
	defer resp.Body.Close()
	_ = json.NewDecoder(io.LimitReader(resp.Body, maxChunk)).Decode(into)
}
