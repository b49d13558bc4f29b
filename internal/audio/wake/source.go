package wake

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/peep/internal/remote"
)

const (
	answerTimeout = 15 * time.Second // of silence from a server
	maxEntries    = 200_000          // that are searched in a folder or an archive
	maxArchive    = 64 << 20
)

// fromServer names only the host in its errors: the rest of a URL may hold a secret.
func fromServer(ctx context.Context, name, base string) (pair, error) {
	u, ok := remote.WebURL(base)
	if !ok {
		return pair{}, errors.New("the address is not an http or https URL")
	}
	s := sieve{name: name}
	for _, file := range s.files() {
		data, err := download(ctx, u.JoinPath(file).String())
		if err != nil {
			return pair{}, fmt.Errorf("%s gave no %s (%w)", u.Host, file, err)
		}
		s.add(data)
	}
	got, err := s.pair()
	if err != nil {
		err = fmt.Errorf("%s: %w", u.Host, err)
	}
	return got, err
}

func download(ctx context.Context, address string) ([]byte, error) {
	ctx, alive, stop := remote.Watch(ctx, answerTimeout)
	defer stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	resp, err := remote.HTTP.Do(req)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), errors.Unwrap(err)) // without the URL
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP %d", resp.StatusCode)
	}
	return readAll(watched{resp.Body, alive}, maxModel)
}

// watched tells a watchdog of each read, so that a slow link is not taken for a dead one.
type watched struct {
	io.Reader
	alive func()
}

func (w watched) Read(p []byte) (int, error) {
	w.alive()
	return w.Reader.Read(p)
}

// fromPip downloads the makers' wheel, with the user's own pip settings. Nothing in it is run.
func fromPip(ctx context.Context, name string) (pair, error) {
	dir, err := os.MkdirTemp("", "peep-wake-")
	if err != nil {
		return pair{}, err
	}
	defer os.RemoveAll(dir)
	pip := exec.CommandContext(ctx, "python3", "-m", "pip", "download", "--quiet", "--no-input",
		"--disable-pip-version-check", "--retries", "2", "--no-deps", "--only-binary", ":all:", "--dest", dir, makersPackage)
	pip.Dir = dir // python -m would import a pip.py from the working folder
	pip.WaitDelay = time.Second
	if output, err := pip.CombinedOutput(); err != nil {
		said := strings.TrimSpace(string(output))
		if said == "" || ctx.Err() != nil {
			return pair{}, cmp.Or(context.Cause(ctx), err)
		}
		return pair{}, errors.New(said[strings.LastIndexAny(said, "\r\n")+1:])
	}
	wheels, _ := fs.Glob(os.DirFS(dir), "*.whl") // only a bad pattern fails
	if len(wheels) == 0 {
		return pair{}, errors.New("it saved no wheel")
	}
	return fromDisk(ctx, name, filepath.Join(dir, wheels[0]))
}

func fromDisk(ctx context.Context, name, path string) (pair, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return pair{}, errors.Unwrap(err) // the caller names the path
	case info.IsDir():
		return search(ctx, name, os.DirFS(path))
	case !info.Mode().IsRegular() || info.Size() > maxArchive:
		return pair{}, fmt.Errorf("it is not a file of up to %d MiB", maxArchive>>20)
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return pair{}, err
	}
	defer archive.Close()
	return search(ctx, name, archive)
}

// search looks through a whole tree, since the makers' repository also has
// older models under the same names. It passes over what it cannot read.
func search(ctx context.Context, name string, tree fs.FS) (pair, error) {
	s, seen := sieve{name: name}, 0
	var unread error
	stopped := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.Contains(s.files(), strings.ToLower(entry.Name())) {
			err = s.addFile(tree, path)
		}
		unread = cmp.Or(unread, err)
		if seen++; seen > maxEntries {
			return fmt.Errorf("it has more than %d entries", maxEntries)
		}
		return context.Cause(ctx)
	})
	got, err := s.pair()
	if err != nil {
		err = cmp.Or(stopped, unread, err)
	}
	return got, err
}
