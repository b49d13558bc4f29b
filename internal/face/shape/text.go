package shape

import "strings"

// glyphs has each sign and then its strokes. A stroke is a run of points, each
// an x from 0 to 4 and a y from 0 to 8.
const glyphs = `
0 103041473818070110
1 112028
2 01103041430708 0848
3 011030414334 24344547381807
4 200506 0646 3438
5 400003334447381807
6 30100107183847453404
7 00404118
8 14030110304143341405071838474534
9 18384741301001031444
: 0202 0606
? 01103041422425 2828
A 080110304148 0545
B 08003041433404 3445473808
C 4130100107183847
D 08003041473808
E 40000848 0434
F 400008 0434
G 41301001071838474424
H 0008 4048 0444
I 1030 2028 1838
J 4047381807
K 0008 401404 1448
L 000848
M 0800244048
N 08004840
O 103041473818070110
P 08003041443505
Q 103041473818070110 2648
R 08003041433404 2448
S 413010010314344547381807
T 0040 2028
U 000718384740
V 002840
W 0008244840
X 0048 4008
Y 002440 2428
Z 00400848
`

// Write adds a line of digits and capitals, that high and centred on x,y.
func (p Picture) Write(text []byte, c Colour, x, y, height float64) Picture {
	const weight = 1.5 // of a stroke, in the glyphs' units
	start, left := len(p), 0.0
	for _, sign := range text {
		var strokes string
		for line := range strings.Lines(glyphs[1:]) {
			if line[0] == sign {
				strokes = line[1:]
			}
		}
		for stroke := range strings.FieldsSeq(strokes) {
			for ; len(stroke) >= 4; stroke = stroke[2:] {
				at := func(i int) float64 { return float64(stroke[i] - '0') }
				p = append(p, Line(c, left+at(0), at(1)-4, left+at(2), at(3)-4, weight))
			}
		}
		left += gap
		if sign != ':' {
			left += 4
		}
	}
	scale := height / (8 + weight)
	p[start:].Place(x-(left-gap)/2*scale, y, scale, 0)
	return p
}

const gap = 2.7 // between glyphs
