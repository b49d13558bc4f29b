package mcp

import (
	"net/url"
	"strings"

	"example.com/peep/internal/order"
)

// A shorter value, such as "1" or "true", is no secret, and hiding it would garble results.
const shortestSecret = 6

// secrets hides the entry's values in what a server says, which may echo them.
func (e entry) secrets() *strings.Replacer {
	var values []string
	for _, pair := range e.Env {
		values = append(values, variable().FindStringSubmatch(pair)[2])
	}
	for _, pair := range e.Headers {
		value := strings.TrimSpace(header().FindStringSubmatch(pair)[2])
		values = append(values, value, value[strings.LastIndex(value, " ")+1:]) // the token after "Bearer"
	}
	if u, err := url.Parse(e.URL); err == nil {
		password, _ := u.User.Password()
		values = append(values, password, u.RawQuery)
	}
	order.By(values, func(a, b string) int { return len(b) - len(a) }) // one may begin with another
	var pairs []string
	for _, value := range values {
		if len(value) >= shortestSecret {
			pairs = append(pairs, value, "[hidden]", strings.Trim(string(encode(value)), `"`), "[hidden]")
		}
	}
	return strings.NewReplacer(pairs...)
}
