package speech

import (
	"strings"
	"unicode"
)

// maxAhead bounds the runes in a token, and so the work done for each rune.
const maxAhead = 256

// markup reads Markdown a token at a time and passes its text to out. It pairs
// no marks, since that would hold speech back until the closing one came: each
// is judged by its neighbours.
type markup struct {
	out   sentences
	prev  rune  // before the token
	begun bool  // the line has had text, so it is too late for a bullet
	item  int   // the highest number that a list has had
	fence token // that opened the block of code being skipped, if any
	depth int   // of round brackets, inside the target of a link
}

type kind uint8

const (
	literal  kind = iota // spoken as it is
	hidden               // leaves no trace
	gap                  // leaves a space, unless punctuation follows
	cell                 // the border of a table's cell
	escaped              // a backslash and the mark that it protects
	numbered             // the number of a list's item
	fence                // opens or closes a block of code
	target               // runs up to and into the round bracket of a link or an image
	newline
)

type token struct {
	kind  kind
	size  int  // in runes
	value rune // a fence's mark or an item's number
}

// take consumes the token that starts ahead and returns its size, or 0 if more
// runes are needed to tell what it is.
func (m *markup) take(ahead []rune) int {
	in := lookahead{runes: ahead}
	t := m.scan(&in)
	if in.short {
		return 0
	}
	last := ahead[t.size-1]
	switch t.kind {
	case literal:
		for _, r := range ahead[:t.size] {
			m.say(r)
		}
	case escaped:
		m.say(last)
	case gap:
		m.out.gap()
	case cell:
		m.out.comma()
	case numbered:
		m.item = max(m.item, int(t.value))
	case fence:
		if m.fence.size > 0 {
			m.fence = token{}
		} else {
			m.fence = t
		}
		m.out.gap()
	case target:
		m.depth = 1
	case hidden:
		m.nest(last)
	case newline:
		m.out.endLine()
		m.begun, m.depth = false, 0
	}
	m.prev = last
	return t.size
}

func (m *markup) say(r rune) {
	m.begun = m.begun || !unicode.IsSpace(r)
	m.out.add(r)
}

// nest follows the brackets in a link's target.
func (m *markup) nest(r rune) {
	switch {
	case m.depth == 0:
	case r == '(':
		m.depth++
	case r == ')':
		m.depth--
	}
}

func (m *markup) scan(in *lookahead) token {
	r := in.at(0)
	switch {
	case r == '\n':
		return token{kind: newline, size: 1}
	case m.fence.size > 0:
		if n := in.run(0, string(m.fence.value)); n >= m.fence.size {
			return token{kind: fence, size: n}
		}
		return token{kind: hidden, size: 1}
	case m.depth > 0:
		return token{kind: hidden, size: 1}
	}
	if n := emoji(in); n > 0 {
		return token{kind: gap, size: n}
	}
	if !m.begun {
		if t := m.block(in); t.size > 0 {
			return t
		}
	}
	return m.inline(in)
}

// block scans the marks that open a line. Rules and the dashes under a table's
// head need no case: they make no sentence.
func (m *markup) block(in *lookahead) token {
	switch r := in.at(0); {
	case r == '>' && !unicode.IsDigit(in.at(1)),
		strings.ContainsRune("-+*•", r) && unicode.IsSpace(in.at(1)):
		return token{kind: hidden, size: 1}
	case r == '#':
		if n := in.run(0, "#"); n > 1 || unicode.IsSpace(in.at(n)) {
			return token{kind: hidden, size: n}
		}
	case r == '[' && strings.ContainsRune("xX", in.at(1)) && in.at(2) == ']':
		return token{kind: hidden, size: 3}
	case r == '~' && in.run(0, "~") >= 3:
		return token{kind: fence, size: in.run(0, "~"), value: r}
	case isDigit(r):
		n := in.run(0, digits)
		if n > 3 || !strings.ContainsRune(".)", in.at(n)) || in.at(n+1) != ' ' || !in.more(n+1) {
			break
		}
		var number rune
		for _, digit := range in.runes[:n] {
			number = number*10 + digit - '0'
		}
		// A list counts up from 1. In "42. That is all" the number is the answer.
		if number >= 1 && int(number) <= m.item+1 {
			return token{kind: numbered, size: n + 1, value: number}
		}
	}
	return token{}
}

func (m *markup) inline(in *lookahead) token {
	r := in.at(0)
	switch r {
	case '*', '_', '~', '`', '#':
		n := in.run(0, string(r))
		switch {
		case r == '`' && n >= 3:
			return token{kind: fence, size: n, value: r}
		case m.meant(in, n):
			return token{kind: literal, size: n}
		}
		return token{kind: hidden, size: n}
	case '\\':
		if strings.ContainsRune("\\`*_{}[]()#+-.!|<>~$", in.at(1)) {
			return token{kind: escaped, size: 2}
		}
	case '|':
		return token{kind: cell, size: 1}
	case '!':
		if in.at(1) != '[' {
			break
		}
		if n := in.until(2, ']'); in.at(n) == ']' && in.at(n+1) == '(' { // an image
			return token{kind: target, size: n + 2}
		}
	case '[':
		if in.at(1) == '^' || m.prev == ']' { // a footnote, or the label of a link
			if n := in.until(1, ']'); in.at(n) == ']' {
				return token{kind: hidden, size: n + 1}
			}
		}
		if isLatin(m.prev) {
			return token{kind: gap, size: 1}
		}
		return token{kind: hidden, size: 1}
	case ']':
		if in.at(1) == '(' {
			return token{kind: target, size: 2}
		}
		return token{kind: hidden, size: 1}
	case '<': // a bare tag, such as the <br> that models put in tables
		if n := in.run(1, "/abcdefghijklmnopqrstuvwxyz"); n > 0 {
			if n += 1 + in.run(1+n, " /"); in.at(n) == '>' {
				return token{kind: gap, size: n + 1}
			}
		}
	case '\u200c', '\u200d': // joiners spell words in some scripts, and else join emoji
		if isWord(m.prev) || unicode.Is(unicode.Mn, m.prev) && !unicode.Is(pictographs, m.prev) {
			return token{kind: literal, size: 1}
		}
	}
	if unicode.Is(unicode.Cf, r) || unicode.IsControl(r) && !unicode.IsSpace(r) {
		return token{kind: hidden, size: 1}
	}
	return token{kind: literal, size: 1}
}

// meant reports whether a run of n marks is part of the text.
func (m *markup) meant(in *lookahead, n int) bool {
	before, after := m.prev, in.at(n)
	switch in.at(0) {
	case '*':
		if before == ' ' && after == ' ' { // 2 * 3, 2 ** 3
			return m.begun && in.more(n) && (n == 1 || n == 2 && isDigit(in.at(n+1)))
		}
		left, right := isLatin(before) || before == ')', isLatin(after) || after == '('
		return n == 1 && left && right && (isDigit(before) || isDigit(after)) || // 2*x
			n == 2 && isDigit(before) && isDigit(after)
	case '_': // snake_case
		return isLatin(before) && isLatin(after)
	case '~': // ~5, ~$5, 20~25
		return n == 1 && (isDigit(after) || unicode.Is(unicode.Sc, after))
	case '#': // #1 and C#, but not the marks that close a heading
		return before != ' ' || in.more(n)
	}
	return false
}

const digits = "0123456789"

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
func isLatin(r rune) bool { return isDigit(r) || unicode.Is(unicode.Latin, r) }
func isWord(r rune) bool  { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// lookahead is the runes from a token's start on, as far as they have come.
type lookahead struct {
	runes []rune
	short bool // a rune was wanted that has not come
}

// at is rune i. One that is out of reach reads as the end of the line.
func (in *lookahead) at(i int) rune {
	switch {
	case i >= maxAhead:
		return '\n'
	case i >= len(in.runes):
		in.short = true
		return '\n'
	case in.runes[i] == '\r':
		return '\n'
	}
	return in.runes[i]
}

// run counts the runes from i on that are in set.
func (in *lookahead) run(i int, set string) (n int) {
	for strings.ContainsRune(set, in.at(i+n)) {
		n++
	}
	return n
}

// until is the place of the first r from i on, or else of the end of the line.
func (in *lookahead) until(i int, r rune) int {
	for in.at(i) != r && in.at(i) != '\n' {
		i++
	}
	return i
}

// more reports whether the line holds anything but blanks from i on.
func (in *lookahead) more(i int) bool { return in.at(i+in.run(i, " \t")) != '\n' }
