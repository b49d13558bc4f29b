package folotoy

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

const patience = 15 * time.Second // for each step of logging in, and each write

// service is FoloToy's side.
type service struct {
	broker, api *url.URL
	apiKey      string
}

type login struct{ Username, Password string }

// login asks the API anew for each connection, so a token that has run out mends itself.
func (s service) login(ctx context.Context, toy settings) (l login, _ error) {
	if toy.Key != "" {
		return login{toy.SN, toy.Key}, nil
	}
	body, _ := json.Marshal(map[string]string{"toy_sn": toy.SN}) // strings cannot fail
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.api.JoinPath("v1/openapi/create_mqtt_token").String(), bytes.NewReader(body))
	if err != nil {
		return l, err
	}
	req.Header.Set("Authorization", "Bearer "+s.apiKey)
	req.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return l, fmt.Errorf("%s cannot be reached (%s): check the network and folotoy.api", s.api.Host, gist(err))
	}
	defer resp.Body.Close()
	switch status := resp.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return l, fmt.Errorf("%s refused the API key: check folotoy.api_key, and that the toy is that account's", s.api.Host)
	case status/100 != 2 || json.NewDecoder(io.LimitReader(resp.Body, maxPacket)).Decode(&l) != nil || l.Username == "":
		return l, fmt.Errorf("%s gave no login (HTTP %d): check the toy's sn and folotoy.api", s.api.Host, status)
	}
	return l, nil
}

func (s service) dial(ctx context.Context) (net.Conn, error) {
	plain := &net.Dialer{Timeout: patience}
	if s.broker.Scheme == "mqtts" {
		return (&tls.Dialer{NetDialer: plain}).DialContext(ctx, "tcp", s.broker.Host)
	}
	return plain.DialContext(ctx, "tcp", s.broker.Host)
}

// gist is a network error without the ports that would make news of each retry.
func gist(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return "no address for " + dns.Name
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}
