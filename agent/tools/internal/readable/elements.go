package readable

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// unwanted reports whether a start tag opens something that is not the page's text.
func unwanted(t html.Token) bool {
	switch t.DataAtom {
	case atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Noframes, atom.Iframe, atom.Textarea:
		return true // the tokenizer reads on to the end tag, even after <script/>
	case atom.Nav, atom.Aside, atom.Footer, atom.Dialog, atom.Button, atom.Select, atom.Template, atom.Svg, atom.Video, atom.Audio:
		return t.Type == html.StartTagToken
	case atom.Div, atom.Span, atom.Section, atom.Header, atom.Ul, atom.Form, atom.Table, atom.A: // these must have an end tag
		return t.Type == html.StartTagToken && hidden(t)
	}
	return false
}

func hidden(t html.Token) bool {
	_, hidden := attr(t, "hidden")
	role, _ := attr(t, "role")
	style, _ := attr(t, "style")
	return hidden || strings.Contains(strings.ReplaceAll(style, " ", ""), "display:none") ||
		slices.Contains([]string{"navigation", "banner", "contentinfo", "complementary", "search", "dialog"}, role)
}

func block(a atom.Atom) bool {
	switch a {
	case atom.Address, atom.Article, atom.Blockquote, atom.Br, atom.Caption, atom.Dd, atom.Details, atom.Div, atom.Dl, atom.Dt,
		atom.Figcaption, atom.Figure, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hr, atom.Li,
		atom.Main, atom.Ol, atom.P, atom.Pre, atom.Section, atom.Summary, atom.Table, atom.Tr, atom.Ul:
		return true
	}
	return false
}

func attr(t html.Token, name string) (value string, ok bool) {
	for _, a := range t.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}
