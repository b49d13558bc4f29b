package player

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.com/peep/internal/public"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/textfile"
)

const (
	maxPlaylist = 64 << 10
	maxNesting  = 3 // of playlists
)

// web fetches sound. A model may give it a URL, so it keeps out of the house.
type web struct{ client *http.Client }

func newWeb(c config) (web, error) {
	allow := slices.Clone(c.Allow)
	for i, s := range c.Stations {
		u, ok := remote.WebURL(s.URL)
		if !ok || strings.TrimSpace(s.Name) == "" {
			return web{}, fmt.Errorf("player.stations: entry %d needs a name, and a url that starts with http:// or https://", i+1)
		}
		allow = append(allow, u.Hostname())
	}
	transport, err := public.Transport(allow)
	if err != nil {
		return web{}, fmt.Errorf("player.allow: %w", err)
	}
	return web{&http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		next.Header.Del("Referer") // a station's URL may hold a token
		return remote.HTTP.CheckRedirect(next, via)
	}}}, nil
}

// fetch follows playlists to the first address that answers.
func (w web) fetch(ctx context.Context, address string, depth int) (*download, error) {
	d := &download{web: w, ctx: ctx, address: address}
	if err := d.connect(); err != nil || !d.isPlaylist() {
		return d, err
	}
	entries, err := readPlaylist(d)
	if d.Close(); err == nil && depth == maxNesting {
		err = fmt.Errorf("its playlists nest more than %d deep: give the stream's own URL", maxNesting)
	}
	if err != nil {
		return nil, err
	}
	for _, entry := range entries[:min(len(entries), 3)] { // a station's mirrors
		if d, err = w.fetch(ctx, entry, depth+1); err == nil {
			break
		}
	}
	return d, err
}

// readPlaylist takes M3U and PLS.
func readPlaylist(from io.Reader) (entries []string, _ error) {
	text, err := io.ReadAll(io.LimitReader(textfile.Reader(from), maxPlaylist+1))
	lines := strings.Split(textfile.PlainLines(string(text)), "\n")
	if err != nil || len(text) > maxPlaylist {
		lines = lines[:len(lines)-1] // half an address is none
	}
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if key, value, _ := strings.Cut(line, "="); strings.HasPrefix(strings.ToLower(key), "file") {
			line = strings.TrimSpace(value)
		}
		if strings.HasPrefix(line, "#EXT-X-") {
			return nil, errors.New("it is an HLS stream: give the station's MP3 address")
		} else if _, ok := remote.WebURL(line); ok {
			entries = append(entries, line)
		}
	}
	if entries == nil {
		return nil, errors.New("its playlist names no http or https stream: give the stream's own URL")
	}
	return entries, nil
}

// explain leaves out the URL.
func explain(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if refusal, ok := errors.AsType[public.Refusal](err); ok {
		return fmt.Errorf("%w: add it to player.allow in peep.yaml", refusal)
	} else if cause, fix, ok := remote.Untimely(err); ok {
		return fmt.Errorf("its server %s: %s", cause, fix)
	}
	if strings.Contains(err.Error(), "Location") { // net/http quotes the header, and gives the error no type
		return errors.New("its server redirects to an address that is not valid: give the stream's own URL")
	}
	return fmt.Errorf("its server cannot be reached (%w): check the network and the URL", err)
}
