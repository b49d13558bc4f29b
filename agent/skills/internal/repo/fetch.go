package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/peep/internal/brief"
)

const (
	patience    = 10 * time.Minute
	maxDownload = 256 << 20 // bytes on disk, packed and unpacked together
)

// Fetch puts a folder of source, as of ref, somewhere under the empty folder dir, and
// returns its path. A page's address brings a ref and a folder of its own.
func Fetch(ctx context.Context, source, ref, folder, dir string) (string, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return "", errors.New("git is not installed: install it, or download the skill and give its folder")
	}
	ctx, stop := context.WithTimeoutCause(ctx, patience, fmt.Errorf("it took more than %s", patience))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go watchSize(ctx, dir, cancel)

	address, rest := split(source)
	g := git{address: address, store: filepath.Join(dir, "git"), tree: filepath.Join(dir, "tree")}
	found, err := g.fetch(ctx, ref, rest, folder)
	if err != nil {
		return "", fmt.Errorf("cannot fetch %s: %s", Shown(source), brief.Clip(hide(err.Error(), source), 500))
	}
	return found, nil
}

type git struct{ address, store, tree string }

func (g git) fetch(ctx context.Context, ref, rest, folder string) (string, error) {
	if err := errors.Join(os.Mkdir(g.tree, 0o700), os.MkdirAll(filepath.Join(g.store, "info"), 0o700)); err != nil {
		return "", err
	}
	if _, err := g.run(ctx, "init", "--template="); err != nil { // with no hooks
		return "", err
	}
	if rest != "" {
		own, err := g.refOf(ctx, rest)
		if err != nil {
			return "", err
		}
		ref, folder = cmp.Or(ref, own), path.Join(".", rest[len(own):], folder)
	}
	if folder = path.Clean(folder); strings.EqualFold(path.Base(folder), "SKILL.md") {
		folder = path.Dir(folder)
	}
	if !fs.ValidPath(folder) {
		return "", fmt.Errorf("%.80q is not inside a repository: give a folder such as skills/tea", folder)
	}
	// One commit, and from a server that can filter, only the folder's files.
	if _, err := g.run(ctx, "fetch", "--quiet", "--no-tags", "--depth=1", "--filter=blob:none", "--", "origin", cmp.Or(ref, "HEAD")); err != nil {
		return "", err
	}
	if kind, _ := g.run(ctx, "cat-file", "-t", "FETCH_HEAD:"+strings.TrimPrefix(folder+"/", "./")); kind != "tree\n" {
		return "", fmt.Errorf("it has no folder %.80q: check the path and the branch", folder)
	}
	only := path.Join("/", strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(folder), "*")
	if err := os.WriteFile(filepath.Join(g.store, "info", "sparse-checkout"), []byte(only+"\n"), 0o600); err != nil {
		return "", err
	}
	_, err := g.run(ctx, "-c", "core.sparseCheckout=true", "-c", "core.sparseCheckoutCone=false", "checkout", "--quiet", "--detach", "FETCH_HEAD")
	return filepath.Join(g.tree, folder), err
}

// refOf finds the branch or tag that rest starts with. Failing that, it starts with a commit.
func (g git) refOf(ctx context.Context, rest string) (string, error) {
	var starts []string
	for ; rest != "."; rest = path.Dir(rest) {
		starts = append(starts, rest)
	}
	refs, err := g.run(ctx, append([]string{"ls-remote", "--heads", "--tags", "--", "origin"}, starts...)...)
	known := slices.IndexFunc(starts, func(name string) bool {
		return strings.Contains(refs, "refs/heads/"+name+"\n") || strings.Contains(refs, "refs/tags/"+name+"\n")
	})
	if known < 0 {
		known = len(starts) - 1
	}
	return starts[known], err
}

// run gives the address anew each time, so that no password reaches the disk.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--git-dir", g.store, "--work-tree", g.tree, "-c", "remote.origin.url=" + g.address}, args...)...)
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = g.tree, &complaint, time.Second
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if err != nil {
		return "", fmt.Errorf("git says: %s", cmp.Or(brief.Line(complaint.String()), err.Error()))
	}
	return string(out), nil
}

// watchSize is needed since git has no limit of its own, and a card is soon full.
func watchSize(ctx context.Context, dir string, cancel context.CancelCauseFunc) {
	for ticks := time.Tick(time.Second / 2); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		var size int64
		_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error { // files come and go
			if err == nil {
				size += max(info.Size(), 4096) // what an empty file takes, too
			}
			return nil
		})
		if size > maxDownload {
			cancel(fmt.Errorf("it is larger than %d MiB: name the skill's folder with --path", maxDownload>>20))
		}
	}
}
