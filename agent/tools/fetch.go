package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/peep/agent"
	"example.com/peep/agent/tools/internal/readable"
	"example.com/peep/internal/brief"
	"example.com/peep/internal/public"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/textfile"
	"example.com/peep/internal/tool"
)

const maxURL = 4 << 10

// Fetch returns the plugin that reads web pages.
func Fetch() agent.Plugin { return &fetch{config: fetchConfig{Timeout: 20 * time.Second}} }

type fetchConfig struct {
	Allow   []string      // hosts, addresses and CIDR ranges that may be private
	Timeout time.Duration `range:"100ms,55s"`
}

type fetch struct {
	kit
	config fetchConfig
	client http.Client
}

type fetchArgs struct {
	URL string `need:""`
}

func (*fetch) Name() string  { return "fetch" }
func (f *fetch) Config() any { return &f.config }

func (f *fetch) Setup(host *agent.Host) error {
	transport, err := public.Transport(f.config.Allow)
	if err != nil {
		host.Report(f.Name(), agent.Failed, "fetch.allow: "+err.Error())
		return nil
	}
	f.client = http.Client{Transport: transport, CheckRedirect: fewRedirects}
	f.offer(host, tool.New("web_fetch", "Read a web page as text.", agent.Household, f.run))
	return nil
}

func (f *fetch) run(ctx context.Context, _ agent.Call, a fetchArgs) (string, error) {
	address := strings.TrimSpace(a.URL)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	if len(address) > maxURL || !isWebURL(address) {
		return "", fmt.Errorf("%.60q is no web address: give a whole http or https URL, of at most %d KiB", a.URL, maxURL>>10)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, f.config.Timeout, fmt.Errorf("it took more than %s", f.config.Timeout))
	defer cancel()
	page, err := get(ctx, &f.client, address, http.Header{
		"User-Agent":      {userAgent(f.host)},
		"Accept":          {"text/html, text/*, application/json, */*;q=0.5"},
		"Accept-Language": {f.host.Device.Language + ", *;q=0.5"},
	})
	if err == nil && page.code/100 != 2 {
		err = errors.New("it answered " + page.status())
	}
	if err != nil {
		return "", unread(address, cmp.Or(context.Cause(ctx), err))
	}
	text, err := pageText(page)
	if err != nil {
		return "", unread(address, err)
	}
	if len(text) > maxText || len(page.body) > maxBody {
		text = brief.Clip(text, maxText) + "\n[The rest of the page is left out.]"
	}
	return asData(brief.Clip(page.from.Redacted(), 500), text), nil
}

func unread(address string, err error) error {
	fix := "check the URL, or try another source"
	if refusal, ok := errors.AsType[public.Refusal](err); ok {
		err, fix = refusal, "only the owner can allow it, under fetch.allow in peep.yaml"
	} else if dns, ok := errors.AsType[*net.DNSError](err); ok {
		err, fix = errors.New("no address for "+dns.Name), "check the URL and the network"
	} else if cause, how, ok := remote.Untimely(err); ok {
		err, fix = errors.New("it "+cause), how
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot read %s (%s): %s", brief.Clip(address, 100), brief.Clip(brief.Line(err.Error()), 200), fix)
}

// pageText makes HTML readable, leaves other text as it is, and refuses the rest.
func pageText(page reply) (string, error) {
	body := page.body
	if len(body) > maxBody {
		body = bytes.TrimRightFunc(body, func(r rune) bool { return r == utf8.RuneError }) // half a character
	}
	sniffed := http.DetectContentType(body)
	kind, _, _ := mime.ParseMediaType(cmp.Or(page.header.Get("Content-Type"), sniffed))
	// A text that starts with "BM" or "ID3" sniffs as a picture or a sound.
	if sniffed == "application/pdf" || !strings.HasPrefix(sniffed, "text/") && (!utf8.Valid(body) || bytes.ContainsRune(body, 0)) {
		return "", fmt.Errorf("it is %s, not text", sniffed)
	}
	decoded, err := io.ReadAll(textfile.Reader(bytes.NewReader(body)))
	if err != nil {
		return "", err
	}
	text := string(decoded)
	if kind == "text/html" || kind == "application/xhtml+xml" {
		var title string
		if title, text = readable.Text(text, page.from); text == "" {
			text = "(The page has no text. It may need JavaScript.)"
		}
		if title != "" {
			text = "Title: " + brief.Clip(title, 300) + "\n" + text
		}
	}
	if !utf8.ValidString(text) { // tables for the older charsets would add 780 KiB to the binary
		text = "(The page is not in UTF-8, so its letters beyond ASCII are lost or wrong.)\n" + strings.ToValidUTF8(text, "\uFFFD")
	}
	return text, nil
}
