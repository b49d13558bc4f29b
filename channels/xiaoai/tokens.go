package xiaoai

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// tokenFile is in the home folder. The tape is no place for secrets: it is searched and exported.
const tokenFile = "xiaoai.json"

// tokens are what logins have yielded.
type tokens struct {
	For     string             `json:"for"` // a digest of the account and servers, so that they go to no others
	User    string             `json:"user"`
	Pass    string             `json:"pass"` // gets new tickets with no password
	Tickets map[service]ticket `json:"tickets"`
}

// loadTokens gives those in the file, or else those in the config. A damaged file costs one login.
func (c *cloud) loadTokens() *tokens {
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", c.config.User, c.config.Cookie, c.config.Servers)))
	var stored tokens
	if text, err := os.ReadFile(filepath.Join(c.host.Device.Home, tokenFile)); err == nil &&
		json.Unmarshal(text, &stored) == nil && stored.For == digest && stored.Tickets != nil {
		return &stored
	}
	t := &tokens{For: digest, User: c.pasted["userid"], Pass: c.pasted["passtoken"], Tickets: map[service]ticket{}}
	if t.Pass == "" { // beside a pass token, a service token is the account site's own
		t.Tickets[mina] = ticket{User: t.User, Token: c.pasted["servicetoken"]}
	}
	return t
}

func (c *cloud) saveTokens() error {
	file, err := os.CreateTemp(c.host.Device.Home, "."+tokenFile+"-*") // for its owner alone
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(c.tokens), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(c.host.Device.Home, tokenFile))
}
