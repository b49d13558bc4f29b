// Package repo fetches one folder of a git repository with the user's own git,
// so that their keys, helpers and proxies apply.
package repo

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"example.com/peep/internal/lazy"
)

var (
	remote = lazy.Regexp(`^(?i:https?|ssh|git|file)://|^[\w.-]+@[\w.-]+:`)
	// web takes a login that has a bare / or # in it for what it is.
	web = lazy.Regexp(`^((?i:https?)://(?:[^/]*@|[^/]*:.*@)?)([^?#]*)`)
	// page is a folder or a file, as GitHub and GitLab show it.
	page = lazy.Regexp(`^([^/]+/[^/]+/.+?)(?:/-)?/(?:tree|blob)/(.+)`)
	// login errs on the side of hiding: a token may stand in the name's place, or in a query.
	login = lazy.Regexp(`(?s)^(\w+://)?(?:(.*)@)?([^?]*).*`)
)

// Is reports whether source is an address for git, and not a path.
func Is(source string) bool { return remote().MatchString(source) }

// Shown is source without any login.
func Shown(source string) string { return login().ReplaceAllString(source, "$1$3") }

// Name is the last part of an address, as git would name a clone.
func Name(source string) string {
	address, _ := split(source)
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(Shown(address), ":", "/")), ".git")
}

// split takes a page's address apart. The rest is a ref and then a path, and either may have slashes.
func split(source string) (address, rest string) {
	m := web().FindStringSubmatch(source)
	if m == nil {
		return source, ""
	}
	if p := page().FindStringSubmatch(m[2]); p != nil {
		rest, _ := url.PathUnescape(p[2]) // else it was typed, and not copied
		return m[1] + p[1], strings.Trim(cmp.Or(rest, p[2]), "/")
	}
	return m[0], ""
}

var quotedLogin = lazy.Regexp(`://\S*@`)

// hide takes source's login out of git's words, which may quote it whole or in parts.
func hide(words, source string) string {
	words = quotedLogin().ReplaceAllString(words, "://")
	secret := login().FindStringSubmatch(source)[2]
	plain, _ := url.PathUnescape(secret)
	for _, part := range strings.FieldsFunc(secret+":"+plain, func(r rune) bool { return strings.ContainsRune(":@/#?", r) }) {
		if len(part) > len("git") {
			words = strings.ReplaceAll(words, part, "***")
		}
	}
	return words
}
