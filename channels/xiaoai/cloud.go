package xiaoai

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"example.com/peep/agent"
)

const (
	maxAnswer = 1 << 20
	patience  = 15 * time.Second

	// Each of Xiaomi's servers expects its own app.
	loginAgent = "APP/com.xiaomi.mihome APPV/11.3.203 iosPassportSDK/4.2.50 iOS/26.3.1"
	miotAgent  = "iOS-14.4-6.0.103-iPhone12,3"
	minaAgent  = "MiHome/6.0.103 (com.xiaomi.mihome; build:6.0.103.1; iOS 14.4.0) Alamofire/6.0.103 MICO/iOSApp/appStore/6.0.103"
)

var errExpired = errors.New("the login has expired")

// refusal is a server's no, after which it is certain that nothing was done.
type refusal struct {
	host string
	code int
}

func (r refusal) Error() string {
	return fmt.Sprintf("%s refused (code %d): check that the speaker is online in the Mi Home app", r.host, r.code)
}

// cloud is one account at Xiaomi. Its errors quote neither a URL nor what a
// server said, since both may hold tokens.
type cloud struct {
	config config
	pasted map[string]string // the config's cookies, by their names in lower case
	host   *agent.Host
	now    func() time.Time
	client *http.Client

	mu     sync.Mutex // held through a login, so that speakers share one
	tokens *tokens    // nil until first used
	held   map[service]hold
}

func newCloud(c config, host *agent.Host, now func() time.Time) (*cloud, error) {
	pasted, err := parseCookie(c.Cookie)
	return &cloud{config: c, pasted: pasted, host: host, now: now, held: map[service]hold{}, client: &http.Client{
		Timeout:       patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, // or cookies could follow
		// A dialer of its own keeps it to HTTP/1, which drops a connection that died with the Wi-Fi.
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: new(net.Dialer).DialContext, IdleConnTimeout: time.Minute},
	}}, err
}

// request is a GET, or with a form a POST.
type request struct {
	url             string
	form            url.Values
	cookies, header map[string]string
}

type response struct {
	host    string
	status  int
	date    time.Time // by the server's clock; zero if it gave none
	cookies []*http.Cookie
	body    []byte
}

func (c *cloud) send(ctx context.Context, r request) (response, error) {
	method := http.MethodGet
	if r.form != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, r.url, strings.NewReader(r.form.Encode()))
	if err != nil {
		return response{}, errors.New("a URL is malformed: check xiaoai.servers")
	}
	if req.Header.Set("User-Agent", minaAgent); r.form != nil {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for name, value := range r.header {
		req.Header.Set(name, value)
	}
	for name, value := range r.cookies {
		if value != "" {
			req.AddCookie(&http.Cookie{Name: name, Value: value})
		}
	}
	got := response{host: req.URL.Host}
	resp, err := c.client.Do(req)
	if err == nil {
		defer resp.Body.Close()
		got.status, got.cookies = resp.StatusCode, resp.Cookies()
		got.date, _ = http.ParseTime(resp.Header.Get("Date"))
		got.body, err = io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	}
	if err != nil {
		return got, fmt.Errorf("%s cannot be reached (%s): check the network", got.host, gist(err))
	} else if len(got.body) > maxAnswer {
		return got, fmt.Errorf("the answer from %s is over the limit of %d MiB: wait, or if it lasts, look for a newer peep", got.host, maxAnswer>>20)
	}
	return got, nil
}

func (r response) decode(v any) error {
	if r.status != http.StatusOK || json.Unmarshal(bytes.TrimPrefix(r.body, []byte("&&&START&&&")), v) != nil {
		return r.unreadable()
	}
	return nil
}

func (r response) unreadable() error {
	return fmt.Errorf("%s gave an answer that peep cannot use (HTTP %d): wait, or if it lasts, look for a newer peep", r.host, r.status)
}

// verdict reads the code that the answers of MiNA and MIoT start with.
func (r response) verdict() error {
	var head struct {
		Code    int
		Message string
	}
	switch err := r.decode(&head); {
	case r.status == http.StatusUnauthorized, head.Code != 0 && strings.Contains(strings.ToLower(head.Message), "auth"):
		return errExpired
	case head.Code != 0:
		return refusal{r.host, head.Code}
	default:
		return err
	}
}

// call makes a request with a service's ticket, and if that has expired, once more with a new one.
func (c *cloud) call(ctx context.Context, of service, build func(ticket) request, into any) (response, error) {
	var stale ticket
	for range 2 {
		t, err := c.ticket(ctx, of, stale)
		if err != nil {
			return response{}, err
		}
		r := build(t)
		if r.cookies == nil {
			r.cookies = map[string]string{}
		}
		r.cookies["userId"], r.cookies["serviceToken"] = t.User, t.Token
		resp, err := c.send(ctx, r)
		if err == nil {
			err = resp.verdict()
		}
		if err == nil {
			return resp, resp.decode(into)
		} else if !errors.Is(err, errExpired) {
			return resp, err
		}
		stale = t
	}
	return response{}, fmt.Errorf("even a new login is turned away by Xiaomi: %s", renewal)
}

// gist is a network error without its URL, or the ports that would make news of each retry.
func gist(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return "no address for " + dns.Name
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	words, _, _ := strings.Cut(err.Error(), `"`) // what follows is the server's
	return words
}
