package wire

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/peep/agent"
)

// Refusal is what a server said in place of an answer.
type Refusal struct {
	Status int           // that the HTTP response meant; 0 if there was none
	Wait   time.Duration // that it asked for
	words  string
	short  bool // the request had too little text for its length to be the trouble
	images bool // it had some
}

// leastRefused is the fewest tokens that a server is believed to find too many, unless it says so.
const leastRefused = 4096

const longestWait = time.Hour

const (
	throttled = `rate.?limit|too many requests|throttl|per (min|day)`
	overflow  = `exceeds the context window|maximum context length|prompt (is )?too long|request_too_large` +
		`|input token count.*exceeds the maximum|maximum prompt length is|reduce the length of the messages|input is too long` +
		`|exceeds the available context size|exceed_context_size|greater than the context length|longer than the (model.s )?context length` +
		`|range of input length should be|exceeded model token limit|context window exceeds limit|exceeds the limit of \d` +
		`|context.length.exceeded|too many tokens|token limit exceeded`
	statedSize = `(?i)(?:"n_ctx": ?|maximum (?:context|prompt) length is |context size \(|tokens (?:>|\\u003e) |input length should be \[1, )(\d+)`
	noTools    = `(not|n't) support (tool|function)|(tools|(tool|function).(use|calling))\W* (is|are) not (supported|enabled)` +
		`|endpoints found that support tool|tools param requires|enable-auto-tool-choice|unsupported param\w*: \W*tools`
)

// Overflow reports whether the request was too long for the model.
func (r Refusal) Overflow() bool {
	if r.Status == http.StatusTooManyRequests || matches(throttled, r.words) {
		return false
	}
	bare := r.Status == http.StatusBadRequest && strings.TrimSpace(r.words) == "" // Cerebras
	if bare || r.Status == http.StatusRequestEntityTooLarge {                     // which may be for a photo
		return !r.short
	}
	return matches(overflow, r.words)
}

// OverRate reports whether the request alone is more than the account may send in a minute, so that no wait helps.
func (r Refusal) OverRate() bool {
	return r.Status == http.StatusRequestEntityTooLarge && !r.short && matches(`tokens per min`, r.words)
}

// Size is the context's size in tokens, if an overflow's wording gives it.
func (r Refusal) Size() (n int) {
	if m := regexp.MustCompile(statedSize).FindStringSubmatch(r.words); m != nil {
		n, _ = strconv.Atoi(m[1])
	}
	return n
}

// Loading reports whether the server is still reading its model in.
func (r Refusal) Loading() bool {
	return r.Status == http.StatusServiceUnavailable && matches(`\bloading`, r.words)
}

// Passing reports whether the same request may do better in a moment.
func (r Refusal) Passing() bool {
	return r.Status < http.StatusBadRequest || r.Status >= http.StatusInternalServerError ||
		r.Status == http.StatusRequestTimeout || r.Status == http.StatusTooManyRequests
}

// OfRequest reports whether the server is well, and minds only this request.
func (r Refusal) OfRequest() bool {
	return r.Status == http.StatusBadRequest || r.Status == http.StatusRequestEntityTooLarge || r.Status == http.StatusUnprocessableEntity
}

// OfServer reports whether other requests are likely to fail too. A 500 is also how servers meet an image that they cannot read.
func (r Refusal) OfServer() bool {
	return !r.OfRequest() && (!r.images || r.Status != http.StatusInternalServerError)
}

// Without gives up the part of a request that the server refused, if it is one
// that peep can do without. Each part can be given up only once.
func (d Dialect) Without(r Refusal, req agent.Request) (_ Dialect, changed bool) {
	minds := func(pattern string) bool { return r.OfRequest() && matches(pattern, r.words) }
	switch {
	case d.API == "" && matches(`v1/responses`, r.words) && (r.OfRequest() || r.Status == http.StatusNotFound):
		d.API = responsesAPI
	case !d.NoTools && len(req.Tools) > 0 && matches(noTools, r.words): // under any status: llama.cpp's is 500
		d.NoTools = true
	case !d.ownUsage && minds(`stream_options|include_usage`):
		d.ownUsage = true
	case !d.noOpaque && minds(`encrypted.content|(invalid|corrupted).{0,20}signature`): // as after a change of account
		d.noOpaque = true
	case req.Quick && len(d.Quick) > 0 && minds(`reasoning|think|chat_template_kwargs`):
		d.Quick = d.Quick[1:]
	default:
		return d, false
	}
	return d, true
}

// retryAfter reads seconds, or a date. That is held against the server's own
// clock, since a board's may be wrong.
func retryAfter(h http.Header) time.Duration {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))
	}
	then, errThen := http.ParseTime(value)
	now, errNow := http.ParseTime(h.Get("Date"))
	if errThen != nil || errNow != nil {
		return 0
	}
	return max(0, min(then.Sub(now), longestWait))
}

// retryDelay reads the wait that Gemini gives in the body, with no header.
func retryDelay(words string) time.Duration {
	_, rest, _ := strings.Cut(words, `"retryDelay":`)
	value, _, _ := strings.Cut(strings.TrimLeft(rest, ` "`), `"`)
	wait, _ := time.ParseDuration(value) // 0 if there is none
	return max(0, min(wait, longestWait))
}
