package xiaoai

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// service is Xiaomi's id of something that one logs in to.
type service string

const (
	mina service = "micoapi"
	miot service = "xiaomiio"
)

const (
	renewal = "sign in at account.xiaomi.com in a browser, put its cookies userId and passToken in xiaoai.cookie, and restart peep"

	holdTime = time.Hour // between tries of a password that was turned down, or Xiaomi would lock the account
)

// ticket admits to one service.
type ticket struct {
	User   string `json:"user"`
	Token  string `json:"token"`
	Secret string `json:"secret,omitempty"` // signs MIoT's requests
}

type hold struct {
	why   error
	since time.Time
}

// passport is an answer of the account server.
type passport struct {
	Code int

	// With no pass token that holds, these go back with the password.
	QS, Callback string
	Sign         string `json:"_sign"`

	NotificationURL, CaptchaURL string

	UserID, Nonce                  json.Number
	PassToken, SSecurity, Location string
}

// canLogIn is false with only a pasted service token, which is good for MiNA alone.
func (c *cloud) canLogIn() bool { return c.config.Password != "" || c.pasted["passtoken"] != "" }

// ticket gives a service's ticket, and logs in if there is none but the stale one.
func (c *cloud) ticket(ctx context.Context, of service, stale ticket) (ticket, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tokens == nil {
		c.tokens = c.loadTokens()
	}
	if t := c.tokens.Tickets[of]; t.Token != "" && t != stale {
		return t, nil
	}
	if !c.canLogIn() {
		return ticket{}, fmt.Errorf("%w: %s", errExpired, renewal)
	}
	if h, ok := c.held[of]; ok && c.now().Sub(h.since) < holdTime {
		return ticket{}, h.why
	}
	pass, err := c.signIn(ctx, of)
	if err != nil {
		return ticket{}, err
	}
	c.tokens.User, c.tokens.Pass = pass.UserID.String(), cmp.Or(pass.PassToken, c.tokens.Pass)
	t, err := c.redeem(ctx, of, pass)
	if err != nil {
		return ticket{}, err
	}
	c.tokens.Tickets[of] = t
	if err := c.saveTokens(); err != nil {
		c.host.Log.Warn("the login cannot be stored, so the next start logs in again", "err", err)
	}
	return t, nil
}

// signIn tries the pass token, and only then the password.
func (c *cloud) signIn(ctx context.Context, of service) (passport, error) {
	pass, err := c.askPassport(ctx, "serviceLogin?_json=true&sid="+string(of), nil)
	if err == nil && pass.Code != 0 && c.config.Password != "" {
		pass, err = c.askPassport(ctx, "serviceLoginAuth2", url.Values{
			"_json": {"true"}, "sid": {string(of)}, "qs": {pass.QS}, "_sign": {pass.Sign}, "callback": {pass.Callback},
			"user": {c.config.User}, "hash": {fmt.Sprintf("%X", md5.Sum([]byte(c.config.Password)))},
		})
	}
	switch {
	case err != nil:
		return pass, err
	case pass.Code == 0 && pass.Location != "" && pass.UserID != "":
		return pass, nil
	case pass.NotificationURL+pass.CaptchaURL != "":
		err = fmt.Errorf("the login must be verified by a person: %s", renewal)
	case c.config.Password == "":
		err = fmt.Errorf("%w: %s", errExpired, renewal)
	default:
		err = fmt.Errorf("the login was refused (code %d): check xiaoai.user and xiaoai.password, or %s", pass.Code, renewal)
	}
	c.held[of] = hold{err, c.now()}
	return pass, err
}

func (c *cloud) askPassport(ctx context.Context, path string, form url.Values) (pass passport, _ error) {
	cookies := map[string]string{"sdkVersion": "3.9", "deviceId": c.clientID(), "userId": c.tokens.User, "passToken": c.tokens.Pass}
	resp, err := c.send(ctx, request{c.config.Servers.Account + "/pass/" + path, form, cookies, map[string]string{"User-Agent": loginAgent}})
	if err != nil {
		return pass, err
	}
	return pass, resp.decode(&pass)
}

// redeem fetches the service's token from where the passport points, if that is the service's own host.
func (c *cloud) redeem(ctx context.Context, of service, pass passport) (ticket, error) {
	own, _ := url.Parse(map[service]string{mina: c.config.Servers.MiNA, miot: c.config.Servers.MIoT}[of]) // checked with the config
	to, err := url.Parse(pass.Location)
	if err != nil || to.Scheme != own.Scheme || strings.TrimPrefix(to.Host, "sts.") != own.Host {
		return ticket{}, errors.New("the login points to another host than " + own.Host + ", and is not followed: check xiaoai.servers")
	}
	proof := sha1.Sum([]byte("nonce=" + pass.Nonce.String() + "&" + pass.SSecurity))
	resp, err := c.send(ctx, request{url: pass.Location + "&clientSign=" + url.QueryEscape(base64.StdEncoding.EncodeToString(proof[:]))})
	if err != nil {
		return ticket{}, err
	}
	for _, cookie := range resp.cookies {
		if cookie.Name == "serviceToken" && cookie.Value != "" {
			return ticket{pass.UserID.String(), cookie.Value, pass.SSecurity}, nil
		}
	}
	return ticket{}, resp.unreadable()
}

// clientID stays the same, since Xiaomi wants each new client verified.
func (c *cloud) clientID() string {
	if id := c.pasted["deviceid"]; id != "" && c.pasted["passtoken"] != "" { // the browser's
		return id
	}
	sum := sha256.Sum256([]byte(c.host.Device.Name + "\n" + c.config.User + c.pasted["userid"]))
	return fmt.Sprintf("%X", sum[:8])
}
