package speech

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func split(deltas ...string) []string {
	var s Splitter
	var all []string
	for _, delta := range deltas {
		all = append(all, s.Write(delta)...)
	}
	return append(all, s.Flush()...)
}

// replies holds a reply and its sentences, with ¦ between them.
var replies = [][2]string{
	{"One. Two! Three? Four… Five... six", "One.¦Two!¦Three?¦Four…¦Five...¦six"},
	{"\ufeffa\r\nb\n\n  c \t d\re", "a¦b¦c d¦e"},
	{`She said "Go." (Really?) Yes.`, `She said "Go."¦(Really?)¦Yes.`},
	{"你好。今天很热！要开空调吗？！好", "你好。¦今天很热！¦要开空调吗？¦好"},
	{"他说：“走吧。”然后「好！」（完。）", "他说：“走吧。”¦然后「好！」¦（完。）"},
	{`他说"好。"再见!明天见`, `他说"好。"¦再见!¦明天见`},
	{"Dr. Who met J. K. Rowling in the U.S. Army, e.g. at example.com for 3.5 h. Fine.", "Dr. Who met J. K. Rowling in the U.S. Army, e.g. at example.com for 3.5 h.¦Fine."},
	{"No. It is No. 5, at 7 p.m. today or 8 p.m. Bring pens, etc. Thanks", "No.¦It is No. 5, at 7 p.m. today or 8 p.m.¦Bring pens, etc.¦Thanks"},
	{"It is 25°C. Or -5. We are #1 at $3.50.", "It is 25°C.¦Or -5.¦We are #1 at $3.50."},
	{"2 * 3, 2*3, 2 ** 8, 5*x, snake_case, C#, C♯, ~5, 1 < 2 > 0, ©", "2 * 3, 2*3, 2 ** 8, 5*x, snake_case, C#, C♯, ~5, 1 < 2 > 0, ©"},
	{"-5 degrees\n#1 hit\n>5 kg\n3.5 kg\n42.\n42. That is all", "-5 degrees¦#1 hit¦>5 kg¦3.5 kg¦42.¦42.¦That is all"},
	{"1.", "1."},
	{"**Hot** today 🌞", "Hot today"},
	{"*a* _b_ __c__ ***d*** ~~e~~ `f` **Done.** *2 * 3* is **6**.", "a b c d e f Done.¦2 * 3 is 6."},
	{"现在是**25**度，_很_热~", "现在是25度，很热"},
	{"# Title\n## Sub ##\nText\n===\n---\n* * *\n___", "Title¦Sub¦Text"},
	{"- a\n  * b\n+ c\n• d\n- [ ] e\n- [x] f\n> > g\n>h", "a¦b¦c¦d¦e¦f¦g¦h"},
	{"1. Boil\n   1) Salt\n2. **Stir**: well\n### 3. Eat", "Boil¦Salt¦Stir: well¦Eat"},
	{`See [the docs](http://x.y/a_(b) "T. t"). ![A cat](cat.png)[Ref][1][^2] too`, "See the docs.¦Ref too"},
	{"Run:\n```go\nfmt.Println(\"Hi. There\")\n```\nDone.\n~~~\ncode\n~~~\nBye\n````\n```\nnever closed", "Run:¦Done.¦Bye"},
	{"| City | Temp |\n|:--|--:|\n| Oslo | -5 |\n|Rome<br>Bari||9|", "City, Temp¦Oslo, -5¦Rome Bari, 9"},
	{`a \_ b\. C`, "a _ b.¦C"},
	{"Hi 👨‍👩‍👧 all 🇫🇷, 1️⃣ go👍🏽now ❤️. Done!🎉Next ™️ #️⃣ 🏴\U000e0067\U000e007f ❤️‍🔥⏰⭐", "Hi all, go now.¦Done!¦Next"},
	{"می\u200cخواهم", "می\u200cخواهم"},
	{"🌞🎉", ""},
	{"... !? — **", ""},
	{"a\xffb\x00c\xe4\xb8", "abc"},
}

func TestSentences(t *testing.T) {
	for _, reply := range replies {
		text, want := reply[0], reply[1]
		for i := range len(text) {
			if got := strings.Join(split(text[:i], text[i:]), "¦"); got != want {
				t.Errorf("%q split at %d:\n got %q\nwant %q", text, i, got, want)
				break
			}
		}
	}
}

func TestSentencesComeAtOnce(t *testing.T) {
	for _, text := range []string{"Hi. ", "It is 3. ", "**Hi!** ", "Hi\n", "好。", "“好。”", "Hi! 🎉", "Hi!🎉 ", "No. I"} {
		if got := new(Splitter).Write(text); len(got) != 1 {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestFlushStartsAfresh(t *testing.T) {
	var s Splitter
	s.Write("```\ncode \xe4")
	s.Flush()
	if got := s.Write("Hi. "); !slices.Equal(got, []string{"Hi."}) {
		t.Errorf("got %q", got)
	}
}

func TestEndlessSentence(t *testing.T) {
	if most := strings.Repeat("a", maxSentence); !slices.Equal(split(most), []string{most}) || !slices.Equal(split(most+"b"), []string{most, "b"}) {
		t.Errorf("a sentence is not cut after %d bytes", maxSentence)
	}
	for _, tc := range []struct{ unit, end, joint string }{
		{"on and on, ", ",", " "}, {"word ", "word", " "}, {"一直说下去，", "，", ""}, {"说", "说", ""},
	} {
		text := strings.Repeat(tc.unit, 500)
		got := split(text)
		if strings.Join(got, tc.joint) != strings.TrimSpace(text) {
			t.Errorf("%q: text was lost", tc.unit)
		}
		for _, sentence := range got {
			if len(sentence) > maxSentence || !strings.HasSuffix(sentence, tc.end) {
				t.Fatalf("%q: got %q", tc.unit, sentence)
			}
		}
	}
}

// Scraps of the replies, jumbled, make Markdown as bad as any model's.
func TestAnySplitOfAnyText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var b strings.Builder
		for range random.IntN(60) {
			from := replies[random.IntN(len(replies))][0]
			from = from[random.IntN(len(from)):]
			b.WriteString(from[:min(len(from), random.IntN(12))])
		}
		text := b.String()
		var deltas []string
		for rest := text; rest != ""; {
			n := min(len(rest), random.IntN(6))
			deltas, rest = append(deltas, rest[:n]), rest[n:]
		}
		got := split(deltas...)
		if want := split(text); !slices.Equal(got, want) {
			t.Fatalf("%q:\n got %q\nwant %q", deltas, got, want)
		}
		for _, s := range got {
			if !utf8.ValidString(s) || len(s) > maxSentence || s != strings.TrimSpace(s) || !strings.ContainsFunc(s, isWord) ||
				strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(pictographs, r) || unicode.IsControl(r) }) {
				t.Fatalf("%q gave %q", text, s)
			}
		}
	}
}

// The rate must not fall as the text grows.
func BenchmarkSplitter(b *testing.B) {
	for _, unit := range []string{"It is **hot** today. ", "![", "*", "a.", ")"} {
		for _, size := range []int{1 << 12, 1 << 16} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%.5s/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					split(text)
				}
			})
		}
	}
}
