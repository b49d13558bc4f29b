package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/sashabaranov/go-openai"

	"example.com/peep/internal/brief"
)

// Rejected wraps the error of a server that is well, and minds what this request holds.
type Rejected struct{ Err error }

func (r Rejected) Error() string { return r.Err.Error() }
func (r Rejected) Unwrap() error { return r.Err }

// Error is a failed request, put in one line for a person.
type Error struct {
	Status int // of the HTTP response; 0 if there was none
	text   string
	cause  error
}

func (e *Error) Error() string { return e.text }
func (e *Error) Unwrap() error { return e.cause }

// Explain turns the failure of a request made under ctx into an [Error]. If
// the caller gave up, it returns the caller's own reason instead.
func (s Server) Explain(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		if _, silent := errors.AsType[Silence](cause); !silent {
			return cause
		}
		err = cause
	}
	status, said := response(err)
	cause, fix := s.diagnose(err, status, s.quote(said))
	return &Error{status, fmt.Sprintf("%s server %s %s: %s", s.Section, s.Host(), cause, fix), err}
}

// Meant is the status that a server's words call for, where it is known to send another.
func Meant(status int, said string) int {
	for _, slip := range []struct {
		sent, meant int
		words       string
	}{
		{http.StatusBadRequest, http.StatusUnauthorized, "valid API key"},                   // Gemini
		{http.StatusBadRequest, http.StatusPaymentRequired, "credit balance is too low"},    // Anthropic
		{http.StatusForbidden, http.StatusBadRequest, "requires moderation"},                // OpenRouter
		{http.StatusNotFound, http.StatusBadRequest, "image input"},                         // OpenRouter
		{http.StatusInternalServerError, http.StatusBadRequest, "image input"},              // llama.cpp, Ollama
		{http.StatusTooManyRequests, http.StatusRequestEntityTooLarge, "Request too large"}, // OpenAI
	} {
		if status == slip.sent && strings.Contains(said, slip.words) {
			return slip.meant
		}
	}
	return status
}

func (s Server) diagnose(err error, status int, said string) (cause, fix string) {
	answer := fmt.Sprintf("(HTTP %d: %s)", status, said)
	switch status := Meant(status, said); {
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && s.Key == "":
		return "wants a key " + answer, fmt.Sprintf("set %s.key in peep.yaml", s.Section)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "refused the key " + answer, fmt.Sprintf("check %s.key, or the variable that it comes from", s.Section)
	case status == http.StatusNotFound:
		return "has no such model or path " + answer, fmt.Sprintf("check %[1]s.name, and %[1]s.url, which usually ends in /v1", s.Section)
	case status == http.StatusTooManyRequests || status == http.StatusPaymentRequired:
		return "is limiting requests " + answer, "wait a little, or check the account's quota"
	case status >= http.StatusInternalServerError:
		return "failed " + answer, "try again, or look at its log"
	case status != 0:
		return "refused the request " + answer, fmt.Sprintf("check the %s settings", s.Section)
	}
	if impatience, ok := errors.AsType[Impatience](err); ok {
		return impatience.Error(), "check that it is well, or raise model.patience"
	}
	if silence, ok := errors.AsType[Silence](err); ok {
		return silence.Error(), fmt.Sprintf("check that it is well, or raise %s.timeout", s.Section)
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Sprintf("cannot be reached (no address for %s)", dns.Name), fmt.Sprintf("check the network and %s.url", s.Section)
	}
	if cause, fix, ok := Untimely(err); ok {
		return cause, fix
	}
	if cert, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Sprintf("is not trusted (%v)", cert.Err), "check its certificate"
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		return fmt.Sprintf("cannot be reached through the proxy (%v)", op.Err), "check HTTPS_PROXY"
	} else if ok && op.Op == "dial" {
		return fmt.Sprintf("cannot be reached (%v)", op.Err), fmt.Sprintf("check that it is running and that %s.url is right", s.Section)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "hung up before the end of its answer", "try again, or look at its log"
	}
	return fmt.Sprintf("failed (%s)", said), fmt.Sprintf("look at its log, and check %s.url and the settings beside it", s.Section)
}

// response digs out the HTTP status and the server's own words.
func response(err error) (status int, said string) {
	// RequestError first: some bodies give both kinds, with a blank APIError.
	if e, ok := errors.AsType[*openai.RequestError](err); ok {
		return e.HTTPStatusCode, string(e.Body)
	}
	if e, ok := errors.AsType[*openai.APIError](err); ok {
		return e.HTTPStatusCode, e.Message
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		return 0, e.Err.Error() // without the URL, which may hold a secret
	}
	return 0, err.Error()
}

// quote makes a server's words fit to log: one short line, without the key.
func (s Server) quote(said string) string {
	const longest = 200
	if s.Key != "" {
		said = strings.ReplaceAll(said, s.Key, "[key]")
	}
	line := []rune(brief.Line(said))
	if len(line) > longest {
		line = append(line[:longest], '…')
	}
	return string(line)
}
