package update

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"aead.dev/minisign"

	"example.com/peep/internal/slot"
)

// A bundle is a manifest on one line, the four lines of that line's minisign
// signature, and the binary in gzip. The manifest holds the binary's checksum,
// so a bundle can be judged from its first kilobyte, before anything is written.
const (
	format    = 1
	maxBinary = 256 << 20
	maxLine   = 4096
)

type manifest struct {
	Format int `json:"peep_bundle"`
	slot.Release
}

func (m manifest) check() error {
	word := regexp.MustCompile(`^[!-~]{1,64}$`)
	if !word.MatchString(m.Version) || !word.MatchString(m.Arch) || m.Time.IsZero() || len(m.SHA256) != 64 {
		return errors.New("a bundle needs a version and an arch of 1 to 64 ASCII characters with no space, a time and a sha256")
	}
	if m.Size <= 0 || m.Size > maxBinary {
		return fmt.Errorf("the binary has %d bytes, and the limit is %d MiB", m.Size, maxBinary>>20)
	}
	return nil
}

// pack makes a bundle.
func pack(r slot.Release, binary []byte, key minisign.PrivateKey) ([]byte, error) {
	m := manifest{format, r}
	if err := m.check(); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := json.NewEncoder(&out).Encode(m); err != nil {
		return nil, err
	}
	hashed := minisign.NewReader(bytes.NewReader(out.Bytes()))
	_, _ = io.Copy(io.Discard, hashed) // from memory to memory, as below
	out.Write(hashed.SignWithComments(key, fmt.Sprintf("peep %s for %s", r.Version, r.Arch), "signature of the line above"))
	zipped := gzip.NewWriter(&out)
	_, _ = zipped.Write(binary)
	err := zipped.Close()
	return out.Bytes(), err
}

// bundle has a manifest that its owner signed. Reading it gives the binary,
// which [slot.Dir.Install] holds to that manifest.
type bundle struct {
	slot.Release
	io.Closer
	binary io.Reader
}

// openBundle trusts the keys in the home folder.
func openBundle(ctx context.Context, source string, stdin io.Reader, home string) (*bundle, error) {
	keys, err := trustedKeys(home)
	if err != nil {
		return nil, err
	}
	in, err := open(ctx, source, stdin)
	if err != nil {
		return nil, err
	}
	b, err := unpack(in, keys)
	if err != nil {
		in.Close()
		return nil, err
	}
	b.Closer = in
	return b, nil
}

func unpack(from io.Reader, keys []minisign.PublicKey) (*bundle, error) {
	in := bufio.NewReaderSize(io.LimitReader(from, 2*maxBinary), maxLine)
	start, err := in.Peek(1)
	if err != nil {
		return nil, broken(err)
	}
	const notOne = "that is not a signed bundle: make one with `peep update bundle`"
	if start[0] != '{' {
		return nil, errors.New(notOne)
	}
	line, err := in.ReadSlice('\n')
	line = slices.Clone(line)
	var m manifest
	switch {
	case err != nil:
		return nil, broken(err)
	case json.Unmarshal(line, &m) != nil && m.Format <= format, m.Format < 1:
		return nil, errors.New(notOne)
	case m.Format > format:
		return nil, fmt.Errorf("the bundle has format %d, and this peep reads only %d: update it once with `peep deploy`", m.Format, format)
	}
	if err := verify(line, in, keys); err != nil {
		return nil, err
	} else if err := m.check(); err != nil {
		return nil, err
	}
	binary, err := gzip.NewReader(in)
	if err != nil {
		return nil, broken(err)
	}
	binary.Multistream(false)
	return &bundle{Release: m.Release, binary: binary}, nil
}

// verify reads the signature of a manifest.
func verify(manifest []byte, in *bufio.Reader, keys []minisign.PublicKey) error {
	const opening = "untrusted comment: "
	if start, _ := in.Peek(len(opening)); !strings.HasPrefix(opening, string(start)) {
		return errors.New("the bundle is unsigned: make it with `peep update bundle`")
	}
	var text []byte
	for range 4 {
		line, err := in.ReadSlice('\n')
		if err != nil {
			return broken(err)
		}
		text = append(text, line...)
	}
	var signature minisign.Signature
	if signature.UnmarshalText(text) != nil {
		return errAltered
	}
	i := slices.IndexFunc(keys, func(key minisign.PublicKey) bool { return key.ID() == signature.KeyID })
	if i < 0 {
		return fmt.Errorf("the bundle is signed with the key %X, which is not in this board's %s: sign it with one that is", signature.KeyID, publicName)
	}
	if !minisign.Verify(keys[i], manifest, text) {
		return errAltered
	}
	return nil
}

var errAltered = errors.New("the bundle has been altered or damaged since it was signed: make it again")

func (b *bundle) Read(p []byte) (int, error) {
	n, err := b.binary.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // readers give it bare
		err = broken(err)
	}
	return n, err
}

// broken explains why a bundle could not be read to its end.
func broken(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the bundle is cut short: send it again")
	case errors.Is(err, bufio.ErrBufferFull):
		return fmt.Errorf("that is not a signed bundle, whose first lines have at most %d KiB: make one with `peep update bundle`", maxLine>>10)
	case corrupt, errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return errAltered
	}
	return fmt.Errorf("the bundle is cut short: %w", err)
}

// suits refuses a bundle for another CPU and, unless that is wanted, an older one.
func (b *bundle) suits(running slot.Release, older bool) error {
	if b.Arch != running.Arch && (b.Arch != "armv6" || running.Arch != "armv7") {
		return fmt.Errorf("the bundle is for another CPU: it is %s, and this board needs %s", b.Arch, running.Arch)
	}
	if b.Time.Before(running.Time) && !older {
		return fmt.Errorf("the bundle is older than what runs: %s is of %s UTC, and %s of %s: to go back, roll back, or use --older on the board",
			b.Version, b.Time.UTC().Format(time.DateTime), running.Version, running.Time.Format(time.DateTime))
	}
	return nil
}
