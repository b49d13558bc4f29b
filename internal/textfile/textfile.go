// Package textfile reads text as editors save it.
package textfile

import (
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader gives r as UTF-8, obeying and dropping a byte order mark.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read gives a whole file of at most limit bytes, with plain line ends.
func Read(folder fs.FS, name string, limit int) (string, error) {
	f, err := folder.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(Reader(f), int64(limit)+1))
	if len(text) > limit {
		return "", fmt.Errorf("%s is larger than %d KiB: shorten it", name, limit>>10)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}
