package update

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/peep/cmd"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/slot"
)

// offer installs on a board whose peep is not running, in this process.
func (s *shelf) offer(bundle []byte, args ...string) (string, error) {
	s.Setenv("PEEP_SLOTS", string(s.slots))
	return (&owner{T: s.T, home: s.home}).peep(string(bundle), append([]string{"update"}, args...)...)
}

func (s *shelf) wantUntouched() {
	s.Helper()
	files, err := filepath.Glob(string(s.slots) + "/*")
	rig.Check(s, err)
	rig.Equal(s, files, []string{string(s.slots) + "/a", string(s.slots) + "/current"})
}

func TestABadBundleIsRefusedWithItsCause(t *testing.T) {
	o := newOwner(t)
	s, binary := o.install(""), build(3, "")
	good, older := o.pack(release(3, binary), binary), o.pack(release(1, binary), binary)
	lines, other := bytes.SplitAfterN(good, []byte("\n"), 6), release(3, binary)
	other.Arch = "amd64"
	for _, c := range []struct {
		bundle []byte
		want   string
	}{
		{nil, "cut short"},
		{binary, "not a signed bundle"},
		{[]byte("{" + strings.Repeat("[", 1<<20)), "not a signed bundle"},
		{slices.Concat(lines[0], lines[5]), "unsigned"},
		{newOwner(t).pack(release(3, binary), binary), "not in this board's update.pub"},
		{bytes.Replace(older, []byte("2030"), []byte("2031"), 1), "altered"},
		{o.pack(release(3, binary), build(4, "")), "altered"},
		{o.pack(release(3, binary), make([]byte, 1<<20)), "altered"},
		{older, "older than what runs: v1 is of 2030-01-01 00:00:00 UTC, and v2 of 2030-01-02"},
		{o.pack(other, binary), "another CPU: it is amd64, and this board needs arm64"},
		{[]byte(`{"peep_bundle":2,"size":"new"}` + "\n"), "format 2"},
	} {
		_, err := s.offer(c.bundle, "-")
		rig.WantError(t, err, c.want)
	}
	for n := 0; n < len(good); n += 7 {
		_, err := s.offer(good[:n], "-")
		rig.WantError(t, err, "cut short")
	}
	s.wantUntouched()

	out, err := s.offer(older, "-", "--older")
	rig.Check(t, err)
	rig.Equal(t, out, "runs v2; v1 is tried at the next start\n")
}

func TestNoChangeToABundleInstallsAnythingElse(t *testing.T) {
	o := newOwner(t)
	s, binary, random := o.install(""), build(3, ""), rand.New(rand.NewPCG(1, 2))
	good := o.pack(release(3, binary), binary)
	for range 200 {
		changed := slices.Clone(good)
		changed[random.IntN(len(changed))] ^= 1 << random.IntN(8)
		if _, err := s.offer(changed, "-"); err == nil { // as in the untrusted comment
			state, _ := s.slots.State()
			rig.Equal(t, state.Other, release(3, binary))
			rig.Equal(t, read(t, string(s.slots)+"/b/peep"), binary)
		}
	}
}

func TestADownloadThatFails(t *testing.T) {
	o := newOwner(t)
	s, good := o.install(""), o.pack(release(3, build(3, "")), build(3, ""))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/cut" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(good)))
		_, _ = w.Write(good[:len(good)-40])
	}))
	try := func(path, want string) {
		_, err := s.offer(nil, server.URL+path+"?token=hush")
		rig.WantError(t, err, want)
		rig.Equal(t, strings.Contains(err.Error(), "hush"), false)
	}
	try("/cut", "cut short")
	try("/", "HTTP 404")
	server.Close()
	try("/cut", "connection refused")
	s.wantUntouched()
}

func TestKeyFiles(t *testing.T) {
	o := newOwner(t)
	_, err := o.peep("", "update", "key")
	rig.WantError(t, err, "exists")

	s, good := o.install(""), o.pack(release(3, build(3, "")), build(3, ""))
	path := filepath.Join(s.home, publicName)
	ours, old := string(read(t, path)), string(read(t, filepath.Join(newOwner(t).home, publicName)))
	write(t, path, "\uFEFF"+strings.ReplaceAll(old+"\n# the new one\n"+ours, "\n", " \r\n"))
	_, err = s.offer(good, "-")
	rig.Check(t, err)

	for text, want := range map[string]string{"": "holds no key", string(read(t, filepath.Join(o.home, secretName))): "line 2 is not a minisign public key"} {
		write(t, path, text)
		_, err = s.offer(good, "-")
		rig.WantError(t, err, want)
	}
	rig.Check(t, os.Remove(path))
	_, err = s.offer(good, "-")
	rig.WantError(t, err, "trusts no key")
}

// stamped is what the linker leaves in a binary for 32-bit ARM.
const stamped = "\x7fELF..peep-release/1900000000/v1.2-3-gabcdef0/end..\nbuild\tGOARCH=arm\nbuild\tGOOS=linux\nbuild\tGOARM=7\n"

func TestMinisignChecksOurBundlesAndSignsWithOurKeys(t *testing.T) {
	minisign, o := rig.Program(t, "minisign", "minisign"), newOwner(t)
	in := func(name string) string { return filepath.Join(o.home, name) }
	write(t, in("peep"), stamped)
	_, err := o.peep("", "update", "bundle", in("peep"))
	rig.Check(t, err)
	lines := bytes.SplitAfterN(read(t, in(bundleName("armv7"))), []byte("\n"), 6)
	write(t, in("manifest"), lines[0])
	write(t, in("manifest.minisig"), slices.Concat(lines[1:5]...))
	rig.Equal(t, rig.Run(t, minisign, "-V", "-H", "-Q", "-p", in(publicName), "-m", in("manifest")), "peep v1.2-3-gabcdef0 for armv7\n")

	manifest, _ := json.Marshal(manifest{format, release(3, []byte(stamped))})
	write(t, in("manifest"), fmt.Sprintf("%s\n", manifest))
	rig.Run(t, minisign, "-S", "-s", in(secretName), "-m", in("manifest"))
	_, err = o.install("").offer(slices.Concat(read(t, in("manifest")), read(t, in("manifest.minisig")), lines[5]), "-")
	rig.Check(t, err)
}

func TestMinisignsKeysSignOurBundles(t *testing.T) {
	o := &owner{T: t, home: t.TempDir()}
	in := func(name string) string { return filepath.Join(o.home, name) }
	rig.Run(t, rig.Program(t, "minisign", "minisign"), "-G", "-W", "-p", in(publicName), "-s", in("mine.key"))
	write(t, in("peep"), strings.Replace(stamped, "=arm\n", "=arm64\n", 1))
	_, err := o.peep("", "update", "bundle", "--key", in("mine.key"), in("peep"))
	rig.Check(t, err)
	s := o.install("")
	_, err = s.offer(nil, o.home)
	rig.Check(t, err)
	state, _ := s.slots.State()
	rig.Equal(t, []any{state.Stage, state.Other.Version, state.Other.Time.Unix()}, []any{slot.Waiting, "v1.2-3-gabcdef0", int64(1900000000)})

	_, err = o.peep("", "update", "bundle", "--key", in("mine.key"), in(publicName))
	rig.WantError(t, err, "not a peep for Linux")
}

func TestTabOffersFilesForBundles(t *testing.T) {
	for _, words := range []string{"update ./", "update bundle ./", "update all ./"} {
		var out strings.Builder
		rig.Check(t, cmd.Run(t.Context(), strings.Fields("__complete "+words), nil, &out, t.Output(), New()))
		rig.Equal(t, out.String(), ":0\n") // which leaves it to the shell
	}
}

// The fixture is never written again: every later version must take it.
func TestABundleOfFormat1Installs(t *testing.T) {
	s := newOwner(t).install("")
	write(t, filepath.Join(s.home, publicName), read(t, "testdata/1/update.pub"))
	out, err := s.offer(read(t, "testdata/1/peep.bundle"), "-")
	rig.Check(t, err)
	rig.Equal(t, out, "runs v2; v3 is tried at the next start\n")
	rig.Equal(t, string(read(t, filepath.Join(string(s.slots), "b", "peep"))), "#!/bin/sh\necho the binary of a bundle in format 1\n")
}
