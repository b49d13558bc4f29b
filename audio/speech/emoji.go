package speech

import "unicode"

const (
	asEmoji = '\ufe0f' // variation selector: show the rune before as a picture
	keycap  = '\u20e3'
)

// emoji is the number of runes in the picture that starts in, or 0. A sequence
// needs no parsing, as each of its parts is dropped alone.
func emoji(in *lookahead) int {
	r := in.at(0)
	if unicode.Is(pictographs, r) {
		return 1
	}
	// These are text unless the next rune says otherwise: 1️⃣, ©️.
	if isDigit(r) || r == '#' || r == '*' || unicode.IsSymbol(r) {
		if next := in.at(1); next == asEmoji || next == keycap {
			return 2
		}
	}
	return 0
}

// pictographs holds whole blocks where it can, so as to cover emoji yet to come.
// The category So would also take ° and №, which carry meaning.
var pictographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x203c, Hi: 0x2049, Stride: 13}, // ‼ ⁉
		{Lo: keycap, Hi: keycap, Stride: 1},
		{Lo: 0x2139, Hi: 0x2139, Stride: 1}, // ℹ
		{Lo: 0x2194, Hi: 0x2199, Stride: 1}, // arrows
		{Lo: 0x21a9, Hi: 0x21aa, Stride: 1},
		{Lo: 0x231a, Hi: 0x231b, Stride: 1}, // watch, hourglass
		{Lo: 0x2328, Hi: 0x2328, Stride: 1}, // keyboard
		{Lo: 0x23cf, Hi: 0x23ff, Stride: 1}, // clocks, a player's buttons
		{Lo: 0x24c2, Hi: 0x24c2, Stride: 1},
		{Lo: 0x2500, Hi: 0x266c, Stride: 1}, // boxes, shapes, symbols, up to ♭ ♮ ♯
		{Lo: 0x2670, Hi: 0x27bf, Stride: 1}, // the other symbols, dingbats
		{Lo: 0x2934, Hi: 0x2935, Stride: 1},
		{Lo: 0x2b00, Hi: 0x2bff, Stride: 1},  // stars, squares, arrows
		{Lo: 0x3030, Hi: 0x303d, Stride: 13}, // 〰 〽
		{Lo: 0x3297, Hi: 0x3299, Stride: 2},  // ㊗ ㊙
		{Lo: 0xfe00, Hi: 0xfe0f, Stride: 1},  // variation selectors
	},
	R32: []unicode.Range32{
		{Lo: 0x1f000, Hi: 0x1faff, Stride: 1}, // with flags' letters and skin tones
	},
}
