package readable

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

var site = &url.URL{Scheme: "https", Host: "tea.example", Path: "/kinds/green"}

func TestText(t *testing.T) {
	for page, want := range map[string]string{
		"<p>One\n  t<b>w</b>o&nbsp;&amp; <i>three</i><p>Four<br>five":                  "One two & three\nFour\nfive",
		"<h2>Steps</h2><ul><li><p>Boil</p><li>Pour<li></li></ul>Drink":                 "## Steps\n- Boil\n- Pour\nDrink",
		"<table><tr><th>a<th>b<th>c<tr><td><td>2<td></table>end":                       "| a | b | c\n| | 2\nend",
		"a<pre>if x:\n    <b>y</b></pre>b":                                             "a\nif x:\n    y\nb",
		"<nav>x<nav>y</nav>z</nav>a<script>'</nav><p>'</script><svg/> b<footer>c":      "a b",
		`<div hidden>x<div>y</div></div><span style="display: none">z</span><!--c-->a`: "a",
		"<div>Cookies?</div><MAIN>Story</MAIN><div>More</div>":                         "Story",
		`Menu<div role="main"><div>Story</div>goes on</div>More`:                       "Story\ngoes on",
		"Before<main> </main>After":                                                    "Before\nAfter",
		"Menu<main>Cut off":                                                            "Cut off",

		`See <a href="black?x=1#top"> black</a>, <a href="//b.example/">b</a>`:           "See [black](/kinds/black?x=1), [b](https://b.example/)",
		`<a href="#top">a</a> <a href="javascript:x()">b</a> <a href=":">c</a> <a>d</a>`: "a b c d",
		`<a href="/a"><img></a><a href="/a">one</a> <a href="/a">two</a>`:                "[one](/a) two",
		`<base href="/docs/"><a href="a">open`:                                           "[open](/docs/a)",
	} {
		_, text := Text(page, site)
		rig.Equal(t, text, want)
	}
}

func TestTitle(t *testing.T) {
	title, text := Text("<svg><title>Icon</title></svg><title> Green\n tea &amp; more</title><title>Other</title>Text", site)
	rig.Equal(t, title+"|"+text, "Green tea & more|Text")
}

func TestNestingAndLinksAreBounded(t *testing.T) {
	_, text := Text(strings.Repeat("<div><b>", 100_000)+"deep", site)
	rig.Equal(t, text, "deep")

	var page strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&page, `<a href="/%d">x</a>`, i)
	}
	_, text = Text(page.String(), site)
	rig.Equal(t, []int{strings.Count(text, "]("), strings.Count(text, "x")}, []int{maxLinks, 1000})
}

func BenchmarkText(b *testing.B) {
	const part = `<div class="row"><h2>Green tea</h2><p>Steep it for <b>two</b> minutes, <a href="/water">not boiling</a>.</p></div>`
	page := strings.Repeat(part, 2<<20/len(part))
	b.ReportAllocs()
	for b.Loop() {
		Text(page, site)
	}
}
