package audio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// maxFileSamples bounds what ReadFile holds in memory: 128 MiB, or 69 minutes of speech.
const maxFileSamples = 64 << 20

// Open opens a WAV or FLAC file, whatever its name. A truncated WAV is an
// error here; a truncated FLAC is one when Read gets that far.
func Open(path string) (Source, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	src, err := decodeFile(f)
	if err != nil {
		f.Close()
		return nil, fileError(path, err)
	}
	return file{src, path}, nil
}

func decodeFile(f *os.File) (Source, error) {
	r := bufio.NewReader(f)
	head, err := r.Peek(4)
	switch {
	case err != nil:
		return nil, truncated(err)
	case string(head) == "fLaC":
		return newFLAC(r, f)
	case bytes.HasPrefix(head, []byte("ID3")): // some taggers put this before FLAC too
		if src, err := newFLAC(r, f); err == nil {
			return src, nil
		}
	case string(head) == "RIFF":
		w, err := newWAV(r, f)
		if err != nil {
			return nil, err
		}
		return w, checkLength(f, w)
	}
	return nil, errors.New("it is neither WAV nor FLAC")
}

// checkLength compares the sound that w expects with what is left of f.
func checkLength(f *os.File, w *wav) error {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	pos, err := f.Seek(0, io.SeekCurrent)
	if have := info.Size() - pos + int64(w.r.Buffered()); err == nil && have < w.left {
		return fmt.Errorf("%w at %d of %d bytes", errTruncated, have, w.left)
	}
	return err
}

// file names its path in errors.
type file struct {
	Source
	path string
}

func (f file) Read(p []byte) (int, error) {
	n, err := f.Source.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fileError(f.path, err)
	}
	return n, err
}

func fileError(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w; give the path of a readable WAV or FLAC file", path, e.Err)
	}
	if errors.Is(err, errTruncated) {
		return fmt.Errorf("%s: %w; copy or record it again", path, err)
	}
	return fmt.Errorf("%s: %w; save it again as a 16-bit PCM WAV", path, err)
}

// ReadFile gives the first channel of a WAV or FLAC file at the given rate.
// It refuses a file of more than 64 Mi samples; stream those with [Open].
func ReadFile(path string, rate int) ([]int16, error) { return readFile(path, rate, maxFileSamples) }

func readFile(path string, rate, limit int) ([]int16, error) {
	src, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	r, err := NewReader(src, rate, 0)
	if err != nil {
		return nil, err
	}
	var samples []int16
	for buf := make([]int16, 4096); ; {
		n, err := r.Read(buf)
		switch samples = append(samples, buf[:n]...); {
		case len(samples) > limit:
			return nil, fmt.Errorf("%s: it is longer than %d minutes; cut it into parts", path, limit/rate/60)
		case errors.Is(err, io.EOF):
			return samples, nil
		case err != nil:
			return nil, err
		}
	}
}
