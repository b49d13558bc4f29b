package web

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"

	"example.com/peep/channels/internal/phones"
	"example.com/peep/internal/lan"
)

const maxBody = 4 << 10

//go:embed page
var page embed.FS

// types spares reading the system's table, which a board may lack.
var types = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml", ".png": "image/png", ".webmanifest": "application/manifest+json",
}

func (p *plugin) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", serveFile)
	mux.HandleFunc("GET /{file}", serveFile)
	mux.HandleFunc("GET /healthz", p.serveHealth)
	mux.HandleFunc("GET /ca.crt", p.serveAuthority)
	mux.HandleFunc("GET /mqtt", p.guarded(p.serveSocket))
	mux.HandleFunc("POST /pair", p.form(func(from string, f form) (any, error) {
		login, err := p.broker.Redeem(from, f.Code)
		return welcome{login, p.host.Device.Name}, err
	}))
	mux.HandleFunc("POST /login", p.form(func(from string, f form) (_ any, err error) {
		f.Username, err = p.broker.Check(from, f.Login)
		return welcome{f.Login, p.host.Device.Name}, err
	}))
	mux.HandleFunc("POST /link", p.form(func(from string, f form) (any, error) {
		code, err := p.broker.Extend(from, f.Login)
		return map[string]string{"code": code}, err
	}))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !p.answersTo(r.Host) {
			http.Error(w, "peep does not go by that name: add it to web.hosts in peep.yaml", http.StatusMisdirectedRequest)
			return
		}
		h := w.Header()
		// Safari's 'self' does not cover WebSockets.
		h.Set("Content-Security-Policy", fmt.Sprintf("default-src 'self'; connect-src 'self' ws://%s wss://%[1]s; img-src 'self' blob: data:; "+
			"media-src 'self' blob: data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'", r.Host))
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}

type (
	form struct {
		phones.Login
		Code string
	}
	welcome struct {
		phones.Login
		Name string `json:"name"` // the device's, for its topics
	}
)

func (p *plugin) form(answer func(from string, f form) (any, error)) http.HandlerFunc {
	return p.guarded(func(w http.ResponseWriter, r *http.Request) {
		var f form
		if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&f) != nil {
			http.Error(w, fmt.Sprintf(`send a JSON object of at most %d KiB, with "code" or with "username" and "password"`, maxBody>>10), http.StatusBadRequest)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		switch value, err := answer(r.RemoteAddr, f); {
		case errors.Is(err, phones.ErrDenied):
			http.Error(w, err.Error(), http.StatusForbidden)
		case errors.Is(err, phones.ErrTooFast):
			http.Error(w, err.Error(), http.StatusTooManyRequests)
		case err != nil:
			p.fail(w, err)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value) // the asker has gone
		}
	})
}

func (p *plugin) fail(w http.ResponseWriter, err error) {
	p.host.Log.Error("the page was not answered", "err", err)
	http.Error(w, "peep could not do that: see its log", http.StatusInternalServerError)
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.PathValue("file"), "index.html")
	data, err := page.ReadFile("page/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	tag := fmt.Sprintf(`"%.8x"`, sha256.Sum256(data))
	w.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	send(w, types[path.Ext(name)], data)
}

func (p *plugin) serveAuthority(w http.ResponseWriter, _ *http.Request) {
	var data []byte
	file, err := lan.Authority(p.host)
	if err == nil {
		data, err = os.ReadFile(file)
	}
	if err != nil {
		p.fail(w, err)
		return
	}
	send(w, "application/x-x509-ca-cert", data)
}

func send(w http.ResponseWriter, kind string, data []byte) {
	w.Header().Set("Content-Type", kind)
	_, _ = w.Write(data) // the asker has gone
}
