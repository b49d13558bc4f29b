package mqtt

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"
)

// broker is where a link connects. Of its fields only url.Host is safe to show.
type broker struct {
	url                *url.URL // with a port, and without a login
	username, password string
	keepalive          time.Duration
}

// parseBroker quotes no part of the URL in its errors: in one that is
// malformed, any part may be the password.
func parseBroker(c config) (broker, error) {
	text := strings.TrimSpace(c.URL)
	if !strings.Contains(text, "://") {
		text = "tcp://" + text
	}
	malformed := errors.New("mqtt.url is not a broker's address: give one such as tcp://nas:1883, with any login in mqtt.username and mqtt.password")
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return broker{}, malformed
	}
	var port string
	switch u.Scheme {
	case "tcp", "mqtt":
		u.Scheme, port = "tcp", "1883"
	case "ssl", "tls", "mqtts":
		u.Scheme, port = "tls", "8883"
	case "ws":
		port = "80"
	case "wss":
		port = "443"
	default:
		return broker{}, errors.New("mqtt.url has an unknown scheme: start it with tcp://, mqtts://, ws:// or wss://")
	}
	// An @ after the host means that a / ? or # in the password has cut it in two.
	rest := strings.Trim(u.Path, "/") + u.RawQuery + u.Fragment
	if strings.Contains(rest, "@") || rest != "" && !strings.HasPrefix(u.Scheme, "ws") {
		return broker{}, malformed
	}
	port = cmp.Or(u.Port(), port)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return broker{}, errors.New("mqtt.url has an impossible port: give one from 1 to 65535, usually 1883")
	}
	password, _ := u.User.Password()
	b := broker{u, cmp.Or(c.Username, u.User.Username()), cmp.Or(c.Password, password), c.Keepalive}
	if b.username == "" && b.password != "" {
		return broker{}, errors.New("MQTT cannot send a password without a user: set mqtt.username")
	}
	u.Host, u.User = net.JoinHostPort(u.Hostname(), port), nil
	return b, nil
}

// patience is how long the broker may be silent once connected.
func (b broker) patience() time.Duration { return 2 * b.keepalive }

// connectTimeout bounds the dial, and then the login.
func (b broker) connectTimeout() time.Duration { return min(b.patience(), 10*time.Second) }

func (b broker) dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: b.connectTimeout()}
	switch b.url.Scheme {
	case "tcp":
		return dialer.DialContext(ctx, "tcp", b.url.Host)
	case "tls":
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", b.url.Host)
	}

	// paho's WebSocket dial takes no context, so a stop leaves it to its timeout.
	var conn net.Conn
	dialed := make(chan error)
	go func() {
		var err error
		conn, err = paho.NewWebsocket(b.url.String(), nil, dialer.Timeout, nil, nil)
		select {
		case dialed <- err:
		case <-ctx.Done():
			if err == nil {
				conn.Close()
			}
		}
	}()
	select {
	case err := <-dialed:
		return conn, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// refusedFilter is the error of a subscription that the broker turned down.
type refusedFilter string

func (f refusedFilter) Error() string { return "refused the subscription to " + string(f) }

// explain gives the cause of a failure and its fix. The same fault gives the
// same words each time, so that retries add nothing to the log.
func (b broker) explain(err error) string {
	cause, fix := b.diagnose(err)
	return fmt.Sprintf("broker %s %s: %s", b.url.Host, cause, fix)
}

func (b broker) diagnose(err error) (cause, fix string) {
	const address = "check that it is running and that mqtt.url is right"
	denied := errors.Is(err, packets.ErrorRefusedNotAuthorised) || errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword)
	switch {
	case denied && b.username == "":
		return "wants a login", "set mqtt.username and mqtt.password in peep.yaml"
	case denied:
		return "refused the login", "check mqtt.username and mqtt.password"
	case errors.Is(err, packets.ErrorRefusedServerUnavailable), errors.Is(err, packets.ErrorRefusedIDRejected),
		errors.Is(err, packets.ErrorRefusedBadProtocolVersion):
		return fmt.Sprintf("refused the connection (%v)", err), "look at its log"
	}
	if filter, ok := errors.AsType[refusedFilter](err); ok {
		return filter.Error(), "allow it in the broker's access list"
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Sprintf("cannot be reached (no address for %s)", dns.Name), "check the network and mqtt.url"
	}
	if cert, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		why, _, _ := strings.Cut(strings.TrimPrefix(cert.Err.Error(), "x509: "), ": ") // the present time may follow
		return fmt.Sprintf("is not trusted (%s)", why), "check its certificate and this machine's clock"
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() || errors.Is(err, os.ErrDeadlineExceeded) {
		return "does not answer", address
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return fmt.Sprintf("cannot be reached (%v)", op.Err), address
	}
	if errors.Is(err, errHandshake) {
		return "hung up, or spoke another protocol", "check the scheme and port of mqtt.url"
	}
	return "dropped the connection", "look at its log, and check that no other peep has this name"
}
