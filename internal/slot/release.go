package slot

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"runtime"
	"strconv"
	"time"
)

// stamp is set by the Makefile, to peep-release/COMMIT-TIME/VERSION/end. Unlike
// the version alone, it can be found in a binary that cannot be run.
var stamp string

// Release describes a binary.
type Release struct {
	Version string    `json:"version"`
	Arch    string    `json:"arch"`          // as in dist/: arm64, armv7, armv6, amd64 or riscv64
	Time    time.Time `json:"time,omitzero"` // of its commit. Versions have no order; this does
	Size    int64     `json:"size"`
	SHA256  string    `json:"sha256"`
}

// Describe reads what the build recorded in a binary, for any CPU and without
// running it. Arch is empty unless it is a Go program for Linux, and Time is zero
// unless it was built in a git checkout. With no version, it has the build's.
func Describe(binary []byte, version string) Release {
	r, sum := recorded(binary), sha256.Sum256(binary)
	r.Version, r.Size, r.SHA256 = cmp.Or(version, r.Version), int64(len(binary)), hex.EncodeToString(sum[:])
	return r
}

// recorded searches, since debug/buildinfo would bring in a reader for every
// system's executables.
func recorded(text []byte) (r Release) {
	runtime.KeepAlive(stamp) // or the linker would leave it out
	built := map[string]string{}
	for _, line := range regexp.MustCompile(`\nbuild\t(GO[A-Z]+|vcs\.[a-z]+)=([\w:,-]+)`).FindAllSubmatch(text, -1) {
		built[string(line[1])] = string(line[2])
	}
	if built["GOOS"] == "linux" {
		if r.Arch = built["GOARCH"]; r.Arch == "arm" {
			r.Arch = "armv" + cmp.Or(built["GOARM"], "7")[:1]
		}
	}
	if found := regexp.MustCompile(`peep-release/(\d{0,12})/([!-~]{1,64}?)/end`).FindSubmatch(text); found != nil {
		r.Version = string(found[2])
		if seconds, err := strconv.ParseInt(string(found[1]), 10, 64); err == nil {
			r.Time = time.Unix(seconds, 0).UTC()
		}
	} else if commit := built["vcs.revision"]; len(commit) >= 7 { // as from `go install`
		r.Time, _ = time.Parse(time.RFC3339, built["vcs.time"])
		r.Version = commit[:7]
		if built["vcs.modified"] == "true" {
			r.Version += "-dirty"
		}
	}
	return r
}
