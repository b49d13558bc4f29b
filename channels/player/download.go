package player

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"example.com/peep/internal/remote"
)

// stall is how long without a byte a connection counts as lost.
const stall = 15 * time.Second

var errNoRanges = errors.New("the connection broke, and its server cannot go on from there: play it again")

// A download is the body of a URL. One of known length carries on where its
// connection broke, as that does over a long pause.
type download struct {
	web
	ctx      context.Context
	address  string
	response *http.Response
	hangUp   context.CancelCauseFunc
	length   int64 // -1 if it is unknown
	read     int64
	err      error
}

func (d *download) connect() error {
	var ctx context.Context
	ctx, d.hangUp = context.WithCancelCause(d.ctx)
	defer d.watch()()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.address, nil)
	if err != nil {
		return explain(err)
	}
	request.Header.Set("User-Agent", "peep")
	if d.read > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", d.read))
	}
	response, err := d.client.Do(request) //nolint:bodyclose // hangUp does
	if err != nil {
		return explain(err)
	}
	switch d.response = response; {
	case response.StatusCode == http.StatusOK && d.read == 0:
		d.length = response.ContentLength
	case response.StatusCode == http.StatusPartialContent:
	case response.StatusCode == http.StatusOK:
		err = errNoRanges
	default:
		err = fmt.Errorf("its server answered HTTP %d: check the URL", response.StatusCode)
	}
	if err != nil {
		d.Close()
	}
	return err
}

// watch times only the waits for the server, and not those for the speaker.
func (d *download) watch() (stop func() bool) {
	hangUp := d.hangUp
	return time.AfterFunc(stall, func() { hangUp(remote.Silence(stall)) }).Stop
}

func (d *download) Read(p []byte) (n int, _ error) {
	if d.err != nil {
		return 0, d.err
	}
	n, err := d.readOnce(p)
	if n == 0 && err != nil && d.read > 0 && d.read < d.length {
		d.Close()
		n, err = d.readOn(p)
	}
	if d.read += int64(n); n == 0 { // else the error comes again
		d.err = err
	}
	return n, d.err
}

func (d *download) readOn(p []byte) (n int, err error) {
	for retry := new(backoff); n == 0 && !errors.Is(err, errNoRanges) && retry.wait(d.ctx); {
		if err = d.connect(); err == nil {
			n, err = d.readOnce(p)
		}
	}
	return n, cmp.Or(err, d.ctx.Err())
}

func (d *download) readOnce(p []byte) (int, error) {
	defer d.watch()()
	return d.response.Body.Read(p)
}

func (d *download) Close() error {
	d.hangUp(nil)
	return d.response.Body.Close()
}

func (d *download) isPlaylist() bool {
	kind, path := strings.ToLower(d.response.Header.Get("Content-Type")), strings.ToLower(d.response.Request.URL.Path)
	return strings.Contains(kind, "mpegurl") || strings.Contains(kind, "scpls") ||
		!strings.HasPrefix(kind, "audio/") && (strings.HasSuffix(path, ".m3u") || strings.HasSuffix(path, ".m3u8") || strings.HasSuffix(path, ".pls"))
}

// isRadio goes by the headers of Icecast and SHOUTcast.
func (d *download) isRadio() bool {
	for key := range d.response.Header {
		if strings.HasPrefix(key, "Icy-") {
			return true
		}
	}
	return false
}
