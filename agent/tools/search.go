package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html"

	"example.com/peep/agent"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/tool"
)

const (
	maxHits = 5
	// Brave's limits on a query, which hold for both.
	maxQuery, maxQueryWords = 400, 50
)

// Search returns the plugin that searches the web, once its section names a provider.
func Search() agent.Plugin { return &search{} }

type searchConfig struct {
	Provider string `oneof:"searxng,brave"`
	URL      string
	Key      string
}

type search struct {
	kit
	config searchConfig
	api    api
	query  url.Values // what goes with every query
}

type searchArgs struct {
	Query string `need:""`
}

type hit struct {
	Title, URL  string
	Content     string // SearXNG's
	Description string // Brave's
}

func (*search) Name() string  { return "search" }
func (s *search) Config() any { return &s.config }

func (s *search) Setup(host *agent.Host) error {
	if s.config == (searchConfig{}) {
		return nil
	}
	if err := s.choose(); err != nil {
		host.Report(s.Name(), agent.Failed, err.Error())
		return nil
	}
	s.offer(host, tool.New("web_search", "Search the web.", agent.Household, s.run))
	return nil
}

func (s *search) choose() error {
	c := s.config
	s.api.Server = remote.Server{URL: c.URL, Key: strings.TrimSpace(c.Key), Section: s.Name()}
	switch {
	case c.Provider == "":
		return errors.New("search.provider is missing: set it to searxng or brave")
	case c.Provider == "brave" && s.api.Key == "":
		return errors.New("search.key is missing: set it to a key of the Brave Search API")
	case c.Provider == "brave":
		s.api.URL = cmp.Or(c.URL, "https://api.search.brave.com/res/v1/web/search")
		s.api.header = http.Header{"X-Subscription-Token": {s.api.Key}}
		const badKey = "check search.key and its plan"
		s.api.fixes = map[int]string{400: badKey, 401: badKey, 402: badKey, 403: badKey, 422: badKey, 429: "try again later, or check the plan's quota"}
		s.api.throttled = braveThrottled
		s.query = url.Values{"count": {strconv.Itoa(maxHits)}, "text_decorations": {"false"}}
	case c.Key != "":
		return errors.New("SearXNG takes no key: remove search.key, and put any user:password@ in search.url")
	default: // it answers at both / and /search
		s.api.fixes = map[int]string{
			403: "add json to search.formats in its settings.yml",
			429: "try again later, or let peep's address past its limiter",
		}
		s.query = url.Values{"format": {"json"}}
	}
	if !isWebURL(s.api.URL) {
		return errors.New("search.url is no web address: give one such as http://nas:8888/search")
	}
	return nil
}

// braveThrottled knows the limit for each second, which a model that asks two things at once
// meets on the free plan. The header has a wait for each limit, the shortest first.
func braveThrottled(r reply) (time.Duration, bool) {
	first, _, _ := strings.Cut(r.header.Get("X-RateLimit-Reset"), ",")
	wait, err := time.ParseDuration(first + "s")
	return wait, r.code == http.StatusTooManyRequests && bytes.Contains(r.body, []byte(`"RATE_LIMITED"`)) && err == nil && wait <= 2*time.Second
}

func (s *search) run(ctx context.Context, _ agent.Call, a searchArgs) (string, error) {
	if n := len(strings.Fields(a.Query)); n == 0 || n > maxQueryWords || utf8.RuneCountInString(a.Query) > maxQuery {
		return "", fmt.Errorf("a query has 1 to %d words and at most %d characters: give a few keywords", maxQueryWords, maxQuery)
	}
	query := maps.Clone(s.query)
	query.Set("q", a.Query)
	var answer struct {
		Results []hit                                   // SearXNG's
		Boxes   []struct{ Infobox, ID, Content string } `json:"infoboxes"` // where it puts Wikipedia's article, and not among the results
		Down    []any                                   `json:"unresponsive_engines"`
		Web     struct{ Results []hit }                 // Brave's
	}
	if err := s.api.get(ctx, s.host, query, &answer); err != nil {
		return "", err
	}
	hits := slices.Concat(answer.Results, answer.Web.Results)
	if len(answer.Boxes) > 0 && answer.Boxes[0].Content != "" {
		box := answer.Boxes[0]
		hits = slices.Insert(hits, 0, hit{Title: box.Infobox, URL: box.ID, Content: box.Content})
	}
	if len(hits) == 0 && len(answer.Down) > 0 {
		return "", s.api.failed(fmt.Sprintf("found nothing, with %d of its engines down", len(answer.Down)), "try other words, or again later")
	} else if len(hits) == 0 {
		return "Nothing was found. Try other words.", nil
	}
	var lines []string
	for i, h := range hits[:min(len(hits), maxHits)] {
		lines = append(lines, fmt.Sprintf("%d. %s\n%s\n%s", i+1, snippet(h.Title), brief.Clip(brief.Line(h.URL), 400), snippet(h.Content+h.Description)))
	}
	return asData("a web search", strings.Join(lines, "\n")), nil
}

func snippet(text string) string { return brief.Clip(brief.Line(html.UnescapeString(text)), 300) }
