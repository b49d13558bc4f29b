package folotoy

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxToys = 16

type config struct {
	Toys   []settings
	URL    string // of the broker
	API    string
	APIKey string `yaml:"api_key"` // gets a login for each toy that has no key
}

// settings are one toy's.
type settings struct {
	Name  string // its peer; by default the serial number
	SN    string
	Key   string
	Child string `oneof:"true,false,on,off"`
}

func (s settings) isChilds() bool { return s.Child != "false" && s.Child != "off" }

var (
	serialForm = regexp.MustCompile(`^[\w:.-]+$`)         // it goes into topics
	nameForm   = regexp.MustCompile(`^[\pL\pM\pN_:.-]+$`) // with {1,64} it would take 2 MB
)

// parse also tidies the toys. Its errors quote no value, which may be a key in the wrong place.
func (c *config) parse() (s service, err error) {
	s.apiKey = strings.TrimSpace(c.APIKey)
	switch {
	case len(c.Toys) > maxToys:
		return s, fmt.Errorf("folotoy.toys has %d toys and the limit is %d: give some to another peep", len(c.Toys), maxToys)
	case len(c.Toys) == 0 && s.apiKey != "":
		return s, errors.New("folotoy.api_key is set but there is no toy: give each one's sn under folotoy.toys")
	}
	for i := range c.Toys {
		t := &c.Toys[i]
		t.SN, t.Key = strings.TrimSpace(t.SN), strings.TrimSpace(t.Key)
		t.Name = cmp.Or(strings.TrimSpace(t.Name), t.SN)
		var fault string
		switch {
		case !serialForm.MatchString(t.SN) || len(t.SN) > 64:
			fault = "needs its serial number: set sn to up to 64 letters and digits"
		case !nameForm.MatchString(t.Name) || utf8.RuneCountInString(t.Name) > 64:
			fault = "has a name that cannot be used: give one word of up to 64 letters and digits"
		case t.Key == "" && s.apiKey == "":
			fault = "has no login: set its key, or folotoy.api_key"
		case slices.ContainsFunc(c.Toys[:i], func(other settings) bool { return other.SN == t.SN || strings.EqualFold(other.Name, t.Name) }):
			fault = "has the sn or name of an earlier one: list each toy once, under a name of its own"
		default:
			continue
		}
		return s, fmt.Errorf("toy %d of folotoy.toys %s", i+1, fault)
	}
	if s.api, err = url.Parse(strings.TrimSpace(c.API)); err != nil || s.api.Scheme != "http" && s.api.Scheme != "https" || s.api.Host == "" {
		return s, errors.New("folotoy.api is not an http or https URL: leave it out to use FoloToy's own server")
	}
	s.broker, err = parseBroker(strings.TrimSpace(c.URL))
	return s, err
}

func parseBroker(address string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "tcp://" + address
	}
	ports := map[string]string{"tcp": "1883", "mqtt": "1883", "mqtts": "8883"}
	u, err := url.Parse(address)
	if err != nil || ports[u.Scheme] == "" || u.Hostname() == "" || strings.Contains(address, "@") {
		return nil, errors.New("folotoy.url is not a broker's address: give tcp://HOST:PORT or mqtts://HOST:PORT with no login, or leave it out to use FoloToy's own")
	}
	u.Host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), ports[u.Scheme]))
	return u, nil
}
