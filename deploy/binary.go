package deploy

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/peep/internal/slot"
)

const maxBinary = 256 << 20

// binary is the peep for a board: the one that was named, else one that is built now, else this one.
func (j *job) binary(ctx context.Context, arch string) ([]byte, error) {
	name, path := "peep-linux-"+arch, typed(j.flags.binary)
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		path = filepath.Join(path, name)
	case path != "":
	case j.flags.source != "":
		if path, err = j.build(ctx, name); err != nil {
			return nil, fmt.Errorf("the build for %s failed: %w", arch, err)
		}
	default:
		if path, err = os.Executable(); err != nil {
			return nil, err
		}
	}

	binary, err := readAtMost(path, maxBinary)
	if err != nil {
		return nil, fmt.Errorf("%w: give --binary a peep for %s", err, arch)
	}
	alsoRuns := map[string][]string{"arm64": {"armv7", "armv6"}, "armv7": {"armv6"}}
	switch built := slot.Describe(binary, "").Arch; {
	case built != arch && j.flags.binary+j.flags.source == "":
		return nil, fmt.Errorf("the board needs a binary for %s: give --binary %s, which `make dist` builds, or --source with a checkout", arch, name)
	case built == "":
		return nil, fmt.Errorf("%s is not a peep for Linux: give --binary %s, unpacked", path, name)
	case built != arch && !slices.Contains(alsoRuns[arch], built):
		return nil, fmt.Errorf("%s is for %s, and the board is %s: give --binary %s", path, built, arch, name)
	}
	return binary, nil
}

func readAtMost(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, limit>>20)
	}
	return data, err
}

// build has the checkout's Makefile make a binary, and returns its path. The source is that
// checkout, or else a main package of the user's own, whose module says where the checkout is.
func (j *job) build(ctx context.Context, name string) (string, error) {
	j.say("Building %s ...", name)
	source, err := filepath.Abs(typed(j.flags.source))
	if err != nil {
		return "", err
	}
	build := exec.CommandContext(ctx, "make", "--silent", "dist/"+name)
	build.Dir, build.Stdout, build.Stderr = source, j.cmd.ErrOrStderr(), j.cmd.ErrOrStderr()
	if _, err := os.Stat(filepath.Join(source, "internal", "build.flags")); err != nil {
		find := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "example.com/peep")
		find.Dir, find.Stderr = source, build.Stderr
		checkout, err := find.Output()
		if err != nil {
			return "", fmt.Errorf("%w: give --source a checkout of peep, or a folder that `peep plugin new` made", err)
		}
		build.Dir, build.Env = strings.TrimSuffix(string(checkout), "\n"), append(os.Environ(), "PEEP_MAIN="+source)
	}
	return filepath.Join(build.Dir, "dist", name), build.Run()
}
