package tape

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/peep/internal/textfile"
)

// Import appends the entries of an export or an archive. A bad line anywhere
// means that none is added. Entries that the tape already has are skipped, so an
// import that was cut short can be run again.
func Import(s Store, r io.Reader) (added, skipped int, err error) {
	// An export may be larger than memory, so it is read twice: a pipe, by way of the disk.
	again, start, err := position(r)
	if err != nil {
		spool, err := os.CreateTemp("", "peep-import-*")
		if err != nil {
			return 0, 0, err
		}
		defer os.Remove(spool.Name())
		defer spool.Close()
		r, again, start = io.TeeReader(r, spool), spool, 0
	}
	if err := eachLine(r, func(Entry, []byte) error { return nil }); err != nil {
		return 0, 0, fmt.Errorf("%w (nothing was imported)", err)
	}
	if _, err := again.Seek(start, io.SeekStart); err != nil {
		return 0, 0, err
	}
	present, err := fingerprints(s)
	if err != nil {
		return 0, 0, err
	}

	var batch []Entry
	var size int
	commit := func() error {
		if err := s.Commit(Batch{Entries: batch}); err != nil {
			return err
		}
		added, batch, size = added+len(batch), nil, 0
		return nil
	}
	err = eachLine(again, func(e Entry, encoded []byte) error {
		if present.take(fingerprint(encoded)) {
			skipped++
			return nil
		}
		batch = append(batch, e)
		if size += len(encoded); size < pageBytes {
			return nil
		}
		return commit()
	})
	if err == nil {
		err = commit()
	}
	return added, skipped, err
}

func position(r io.Reader) (io.ReadSeeker, int64, error) {
	file, ok := r.(io.ReadSeeker)
	if !ok {
		return nil, 0, errors.ErrUnsupported
	}
	at, err := file.Seek(0, io.SeekCurrent)
	return file, at, err
}

// fingerprint tells entries apart by all but their IDs, which differ between tapes.
// Its lowest bit is set, for [bag.take] to clear.
func fingerprint(encoded []byte) uint64 {
	sum := sha256.Sum256(encoded)
	return binary.BigEndian.Uint64(sum[:]) | 1
}

// bag is sorted fingerprints: 8 MB for a million, where a map would take 40.
type bag []uint64

// take removes one copy, if there is any. Making the first one even keeps the order.
func (b bag) take(mark uint64) bool {
	i, found := slices.BinarySearch(b, mark)
	if found {
		b[i]--
	}
	return found
}

func fingerprints(s Store) (present bag, _ error) {
	for e, err := range All(s, "") {
		if err != nil {
			return nil, err
		}
		encoded, err := encode(e)
		if err != nil {
			return nil, err
		}
		present = append(present, fingerprint(encoded))
	}
	slices.Sort(present)
	return present, nil
}

// unzip gives r as it is, unless it is compressed.
func unzip(r io.Reader) (io.Reader, error) {
	in := bufio.NewReader(r)
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" { // any error comes again with the next read
		return gzip.NewReader(in)
	}
	return in, nil
}

func eachLine(r io.Reader, visit func(e Entry, encoded []byte) error) error {
	const longest = 2 * MaxEntry // room for another writer's escapes and spaces
	r, err := unzip(r)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(textfile.Reader(r))
	lines.Buffer(nil, longest)
	n := 1
	for ; lines.Scan(); n++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		e, encoded, err := parseLine(line)
		if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		if err := visit(e, encoded); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d bytes: put one entry on each line", n, longest)
	}
	return lines.Err()
}

func parseLine(line []byte) (e Entry, encoded []byte, err error) {
	if !utf8.Valid(line) { // JSON would drop its accents silently
		return e, nil, errors.New("it is not UTF-8: save the file as UTF-8")
	}
	in := json.NewDecoder(bytes.NewReader(line))
	in.DisallowUnknownFields() // dropping a field would lose it silently
	if err = in.Decode(&e); err == nil && in.InputOffset() < int64(len(line)) {
		err = errors.New("more text follows the entry")
	}
	if err != nil {
		return e, nil, fmt.Errorf("%w: each line must be one whole entry, as `peep tape export` writes it", err)
	}
	e.Kind, e.Role = Kind(strings.ToLower(string(e.Kind))), Role(strings.ToLower(string(e.Role)))
	e.Level = strings.ToLower(e.Level)
	encoded, err = encode(e)
	return e, encoded, err
}
