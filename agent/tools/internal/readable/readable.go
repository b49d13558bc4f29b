// Package readable turns HTML into the text that a reader came for.
//
// It makes one pass over the tokens and builds no tree, so no depth of nesting
// costs memory, and time is in step with the page's size.
package readable

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/peep/internal/brief"
)

const (
	maxLinks = 200 // of one page; later ones keep only their text
	maxLink  = 200 // bytes
)

// Text gives a page's title and its main text, marked up lightly as Markdown.
// A link within the site of address is given from its first slash.
func Text(page string, address *url.URL) (title, text string) {
	r := reader{site: address, base: address, seen: map[string]bool{}}
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		r.take(tokens.Token())
		if r.done {
			return r.title, r.out.from(r.mainAt)
		}
	}
	r.endLink()
	if !r.main.open() {
		r.mainAt = 0
	}
	return r.title, r.out.from(r.mainAt)
}

// span follows one element to its end, past those of the same name within it.
type span struct {
	tag   string
	depth int
}

func (s *span) open() bool { return s.depth > 0 }

// ends takes in a token, and reports whether it closes the element.
func (s *span) ends(t html.Token) bool {
	if !s.open() || t.Data != s.tag {
		return false
	}
	switch t.Type {
	case html.StartTagToken:
		s.depth++
	case html.EndTagToken:
		s.depth--
	}
	return !s.open()
}

type reader struct {
	site, base *url.URL
	title      string
	out        prose

	skipped, main, pre span
	mainAt             int  // where in out the main element starts
	done               bool // it has ended, and had text

	href, link string // where the open link leads, as written and as shown
	seen       map[string]bool
}

func (r *reader) take(t html.Token) {
	if r.skipped.open() {
		if r.skipped.tag == "title" && t.Type == html.TextToken && r.title == "" {
			r.title = brief.Line(t.Data)
		}
		r.skipped.ends(t)
		return
	}
	if (t.Type == html.StartTagToken || t.Type == html.SelfClosingTagToken) && unwanted(t) {
		r.skipped = span{t.Data, 1}
		return
	}
	r.pre.ends(t)
	if r.main.ends(t) {
		r.endLink()
		r.done = r.out.from(r.mainAt) != ""
	}
	switch t.Type {
	case html.TextToken:
		r.out.write(t.Data, r.pre.open())
	case html.StartTagToken, html.SelfClosingTagToken:
		r.start(t)
	case html.EndTagToken:
		if t.DataAtom == atom.A {
			r.endLink()
		} else if block(t.DataAtom) {
			r.out.newline, r.out.mark = true, ""
		}
		if t.DataAtom == atom.Table {
			r.out.cells = 0
		}
	}
}

func (r *reader) start(t html.Token) {
	if role, _ := attr(t, "role"); (t.DataAtom == atom.Main || role == "main") && !r.main.open() {
		r.main, r.mainAt = span{t.Data, 1}, r.out.text.Len()
		clear(r.seen)
	}
	r.out.newline = r.out.newline || block(t.DataAtom)
	switch t.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.out.mark = strings.Repeat("#", int(t.Data[1]-'0')) + " "
	case atom.Li:
		r.out.mark = "- "
	case atom.Tr:
		r.out.cells = 0
	case atom.Td, atom.Th:
		r.out.cells++
	case atom.Pre:
		if !r.pre.open() {
			r.pre = span{t.Data, 1}
		}
	case atom.A:
		r.endLink()
		r.link = r.target(t)
		r.out.bracket = r.link != ""
	case atom.Base:
		if href, _ := attr(t, "href"); len(href) <= maxLink {
			if base, err := r.site.Parse(href); err == nil {
				r.base = base
			}
		}
	}
}

// target is where a link leads, or "" if it is not worth its bytes.
func (r *reader) target(t html.Token) string {
	href, _ := attr(t, "href")
	href, _, _ = strings.Cut(strings.TrimSpace(href), "#")
	if href == "" || len(href) > maxLink || r.seen[href] || len(r.seen) >= maxLinks {
		return ""
	}
	to, err := r.base.Parse(href)
	if err != nil || to.Scheme != "http" && to.Scheme != "https" {
		return ""
	}
	link := to.String()
	if to.Scheme == r.site.Scheme && to.Host == r.site.Host {
		link = to.RequestURI()
	}
	if len(link) > maxLink {
		return ""
	}
	r.href = href
	return link
}

func (r *reader) endLink() {
	if r.link != "" && !r.out.bracket { // it had text
		r.out.text.WriteString("](" + r.link + ")")
		r.seen[r.href] = true
	}
	r.link, r.out.bracket = "", false
}
