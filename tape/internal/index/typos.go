package index

import (
	"bytes"
	"slices"
	"unicode/utf8"

	bolt "go.etcd.io/bbolt"
)

// shortestTypo is in letters, of the longer word. Below it, every word is one letter from many.
const shortestTypo = 4

// neighbours gives the known words that differ from word by one letter added,
// dropped or replaced, or by two swapped. It walks the vocabulary as a trie, so
// it tries only the letters that can follow, in any alphabet.
func neighbours(vocabulary *bolt.Bucket, word string) (found []string) {
	if !spelled(word) {
		return nil
	}
	c, letters := vocabulary.Cursor(), []rune(word)
	try := func(parts ...[]rune) {
		other := slices.Concat(parts...)
		if s := string(other); s != word && max(len(other), len(letters)) >= shortestTypo {
			if key, _ := c.Seek([]byte(s)); string(key) == s {
				found = append(found, s)
			}
		}
	}
	for i := len(letters); i >= 0; i-- {
		head, tail := letters[:i], letters[i:]
		if len(tail) > 0 {
			try(head, tail[1:])
		}
		if len(tail) > 1 {
			try(head, tail[1:2], tail[:1], tail[2:])
		}
		for _, r := range following(c, []byte(string(head))) {
			try(head, []rune{r}, tail)
			if len(tail) > 0 {
				try(head, []rune{r}, tail[1:])
			}
		}
	}
	return found
}

// following gives the letters that come after prefix in any word.
func following(c *bolt.Cursor, prefix []byte) (letters []rune) {
	for from := slices.Concat(prefix, []byte{0}); ; {
		key, _ := c.Seek(from)
		if key == nil || !bytes.HasPrefix(key, prefix) {
			return letters
		}
		r, size := utf8.DecodeRune(key[len(prefix):])
		letters = append(letters, r)
		from = slices.Concat(key[:len(prefix)+size], []byte{0xff}) // past all that go on with r
	}
}
