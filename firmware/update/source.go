package update

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/peep/internal/remote"
)

// silence is how long a download may stall.
const silence = 45 * time.Second

func bundleName(arch string) string { return "peep-linux-" + arch + ".bundle" }

func isURL(source string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(source), "://")
	return found && (scheme == "http" || scheme == "https")
}

// locate picks the bundle for a CPU, if source is a folder of them.
func locate(source, arch string) string {
	if isURL(source) {
		if u, err := url.Parse(source); err == nil && (u.Path == "" || strings.HasSuffix(u.Path, "/")) {
			return u.JoinPath(bundleName(arch)).String()
		}
	} else if info, err := os.Stat(source); err == nil && info.IsDir() {
		return filepath.Join(source, bundleName(arch))
	}
	return source
}

// open takes a URL, a file, or - for stdin.
func open(ctx context.Context, source string, stdin io.Reader) (io.ReadCloser, error) {
	if isURL(source) {
		return get(ctx, source)
	} else if source == "-" {
		return io.NopCloser(stdin), nil
	}
	file, err := os.Open(source)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("%w, for peep runs as a user of its own: use `peep update - < FILE`", err)
	} else if err != nil {
		return nil, fmt.Errorf("%w: name a bundle, a folder of them, or an http or https address", err)
	}
	return file, nil
}

// download names only the host in its errors: the rest of a URL may be a secret.
type download struct {
	ctx         context.Context
	host        string
	body        io.ReadCloser
	alive, stop func()
}

func get(ctx context.Context, address string) (io.ReadCloser, error) {
	d := &download{host: remote.Server{URL: address}.Host()}
	d.ctx, d.alive, d.stop = remote.Watch(ctx, silence)
	req, err := http.NewRequestWithContext(d.ctx, http.MethodGet, address, nil)
	if err != nil || d.host == "" {
		d.stop()
		return nil, errors.New("that is no web address: give one such as https://nas/peep/")
	}
	res, err := remote.HTTP.Do(req) //nolint:bodyclose // the download closes it
	if err != nil {
		defer d.stop()
		return nil, d.explain(err)
	}
	d.body = res.Body
	if res.StatusCode != http.StatusOK {
		d.Close()
		return nil, fmt.Errorf("%s answered HTTP %d in place of the bundle: check the address", d.host, res.StatusCode)
	}
	return d, nil
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	d.alive()
	if err != nil && err != io.EOF { //nolint:errorlint // readers give it bare
		err = d.explain(err)
	}
	return n, err
}

func (d *download) Close() error {
	defer d.stop()
	return d.body.Close()
}

func (d *download) explain(err error) error {
	fix := "check the address and the network"
	if cause := context.Cause(d.ctx); cause != nil {
		err = cause
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		fix = "check its certificate and this board's clock"
	}
	if whole, ok := errors.AsType[*url.Error](err); ok {
		err = whole.Err
	}
	return fmt.Errorf("fetching from %s: %w: %s", d.host, err, fix)
}
