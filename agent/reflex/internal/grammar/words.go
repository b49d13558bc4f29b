package grammar

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Word is a word, a number in digits, a sign such as %, or a character of a
// script that has no spaces.
type Word struct {
	Text     string // in lower case, and as "same:" spells it
	From, To int    // where it stands, in bytes
}

type class uint8

const (
	gap class = iota
	letter
	digit
	single
)

func classOf(r rune) class {
	switch {
	case r >= 'a' && r <= 'z':
		return letter
	case r == ' ':
		return gap
	case r >= '0' && r <= '9':
		return digit
	case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return single
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return letter
	case strings.ContainsRune("%&#/@", r) || unicode.IsSymbol(r) || unicode.IsNumber(r):
		return single
	}
	return gap
}

// narrow turns the full-width forms of Chinese keyboards into ASCII.
func narrow(r rune) rune {
	if r >= '！' && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

// Words splits a text, and drops its punctuation. "What's" is whats, "2,700K"
// is 2700 and k, and "-7:30" keeps both its signs.
func (g *Grammar) Words(text string) []Word { return g.appendWords(nil, text) }

func (g *Grammar) appendWords(words []Word, text string) []Word {
	var (
		open = make([]byte, 0, 32) // the word so far
		from int
		last class
	)
	end := func(at int) {
		if len(open) > 0 {
			w := Word{text[from:at], from, at}
			if w.Text != string(open) {
				w.Text = string(open)
			}
			if same, ok := g.same[w.Text]; ok {
				w.Text = same
			}
			words, open = append(words, w), open[:0]
		}
	}
	for at, raw := range text {
		r := unicode.ToLower(narrow(raw))
		_, size := utf8.DecodeRuneInString(text[at:])
		rest := text[at+size:]
		next, _ := utf8.DecodeRuneInString(rest)
		kind, ahead := classOf(r), classOf(narrow(next))
		switch inNumber := last == digit && ahead == digit; {
		case (r == '\'' || r == '’') && last == letter && ahead == letter,
			raw == ',' && inNumber && len(rest)-len(strings.TrimLeft(rest, "0123456789")) == 3:
			continue
		case r == '.' && (inNumber || ahead == digit && (at == 0 || text[at-1] == ' ')): // .5 is not 5
			kind = digit
		case r == ':' && inNumber, r == '-' && ahead == digit && last != letter:
			kind = single
		}
		if kind != last || kind == single {
			end(at)
			from = at
		}
		last = kind
		if kind != gap {
			open = utf8.AppendRune(open, r)
		}
	}
	end(len(text))
	return words
}

// Key joins words so that spaces, hyphens and "two" for 2 tell no names apart.
func (g *Grammar) Key(words []Word) string {
	var key strings.Builder
	for _, w := range words {
		if n, ok := g.numerals[w.Text]; ok && n.role == 0 {
			w.Text = strconv.Itoa(int(n.value))
		}
		key.WriteString(w.Text)
		if w.Digits() {
			key.WriteByte(' ') // 1 2 is not 12
		}
	}
	return key.String()
}

// Digits reports whether the word is a number in digits.
func (w Word) Digits() bool { return classOf(rune(w.Text[0])) == digit || w.Text[0] == '.' }
