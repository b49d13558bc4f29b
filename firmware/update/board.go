package update

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"example.com/peep/internal/lan"
)

// login is an owner's way to a board: the house's broker, or the board's own.
type login struct {
	URL, Username, Password string
	Peer                    string // in the topics, if it is not the username
	CA                      string
}

// board is one entry of boards.yaml.
type board struct {
	Name string `bare:""`
	login

	broker *url.URL
	roots  *x509.CertPool
}

func (b *board) prepare(home string) (err error) {
	if b.Peer = cmp.Or(b.Peer, b.Username); b.Name == "" || b.Peer == "" || strings.ContainsAny(b.Name+b.Peer, "/+#") {
		return errors.New("it needs a name, and a username or peer, with no / + or #")
	}
	ports := map[string]string{"tcp": "1883", "mqtt": "1883", "mqtts": "8883", "ws": "80", "wss": "443"}
	if !strings.Contains(b.URL, "://") {
		b.URL = "tcp://" + b.URL
	}
	if b.broker, err = url.Parse(b.URL); err != nil || b.broker.Hostname() == "" || ports[b.broker.Scheme] == "" || strings.Contains(b.URL, "@") {
		return errors.New("its url is not a broker's address: give one such as tcp://nas:1883, with the login in username and password")
	}
	b.broker.Host = net.JoinHostPort(b.broker.Hostname(), cmp.Or(b.broker.Port(), ports[b.broker.Scheme]))
	if b.CA == "" {
		return nil
	} else if !filepath.IsAbs(b.CA) {
		b.CA = filepath.Join(home, b.CA)
	}
	pem, err := lan.ReadPEM(b.CA)
	if b.roots = x509.NewCertPool(); err == nil && !b.roots.AppendCertsFromPEM(pem) {
		err = fmt.Errorf("%s holds no certificate: give a PEM file", b.CA)
	}
	return err
}

// call runs one of the board's commands. Each call connects anew, since the
// broker may be the board's own, which restarts with it.
func (b *board) call(ctx context.Context, command string, args, value any) error {
	limit := 10 * time.Second
	if command == name {
		limit += silence // the board first reads the bundle's head
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer through %s: check the board's name, that it is on, and that the login may use call/%s", b.broker.Host, b.Peer))
	defer cancel()
	await := func(token paho.Token) error {
		select {
		case <-token.Done():
			if err := token.Error(); err != nil {
				return fmt.Errorf("broker %s: %w: check %s", b.broker.Host, err, fleetName)
			}
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}

	id, prefix := rand.Text()[:12], "peep/"+b.Name
	client := paho.NewClient(paho.NewClientOptions().AddBroker(b.broker.String()).SetTLSConfig(&tls.Config{RootCAs: b.roots}).
		SetProtocolVersion(4).SetAutoReconnect(false).SetConnectTimeout(limit).
		SetClientID("peep-update" + id).SetUsername(b.Username).SetPassword(b.Password))
	if err := await(client.Connect()); err != nil {
		return err
	}
	defer client.Disconnect(100)

	type result struct {
		ID, Error string
		Value     json.RawMessage
	}
	results := make(chan result, 1)
	err := await(client.SubscribeMultiple(map[string]byte{prefix + "/result/" + b.Peer: 0, prefix + "/status": 0}, func(_ paho.Client, m paho.Message) {
		var r result
		if string(m.Payload()) == "offline" {
			r.Error = "it is offline: turn it on, or name only the other boards"
		} else if json.Unmarshal(m.Payload(), &r) != nil || r.ID != id {
			return
		}
		if len(results) == 0 { // paho calls this for one message at a time
			results <- r
		}
	}))
	if err != nil {
		return err
	}
	payload, _ := json.Marshal(map[string]any{"id": id, "command": command, "args": args}) // of plain values alone
	if err := await(client.Publish(prefix+"/call/"+b.Peer, 0, false, payload)); err != nil {
		return err
	}
	select {
	case r := <-results:
		if r.Error != "" {
			return errors.New(r.Error)
		}
		return json.Unmarshal(r.Value, value)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
