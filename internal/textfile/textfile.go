// Package textfile reads text as editors save it.
package textfile

import (
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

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
	return PlainLines(string(text)), err
}

// PlainLines ends each line with \n alone.
func PlainLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// Check names the first line that is not UTF-8, as when Notepad saves an accent as "ANSI".
func Check(text string) error {
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) {
			return fmt.Errorf("line %d is not UTF-8: save the file as UTF-8", i+1)
		}
	}
	return nil
}
