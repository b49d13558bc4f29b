package broker

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/agent"
	"example.com/peep/channels/internal/phones"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/mqtttest"
)

func TestMosquittoClientsTalkWithAPairedLogin(t *testing.T) {
	h := newHome(t, "")
	ada := h.pair("ada")
	for i, flags := range [][]string{{"-V", "311"}, {"-V", "5"}, {"-V", "31", "-q", "0"}, {"-q", "2"}, {"--cafile", ada.CA}} {
		app := h.pair(fmt.Sprint("app", i))
		app.Pub(prefix+"in/"+app.Username, "hello", flags...)
		app.Sub(prefix+"out/"+app.Username, flags...).Await(t, "You said: hello")
	}
	contains(t, h.peep.Do("tape", "export", "-s", "phone:app0"), `"level":"owner"`)
	contains(t, h.peep.Do("phones"), "ada", "logins: 1")

	stored, err := os.ReadFile(filepath.Join(h.peep.Home, "tape.db"))
	rig.Check(t, err)
	_, code, _ := strings.Cut(ada.Link, "#")
	for _, secret := range []string{ada.Password, code} {
		rig.Equal(t, strings.Contains(string(stored)+h.run.Log.String(), secret), false)
	}
}

func TestStrangersAndNeighboursGetNothing(t *testing.T) {
	h := newHome(t, "")
	ada, bob := h.pair("ada").connect(), h.pair("bob")
	for _, login := range [][2]string{{"", ""}, {"ada", bob.Password}, {"eve", ada.Password}, {"peep-hall", ""}} {
		out, err := mqtttest.At(t, h.addr, login[0], login[1]).Try("mosquitto_sub", "-t", "#")
		rig.Equal(t, err != nil && strings.Contains(out, "Refused"), true)
	}
	for _, topic := range []string{"out/ada", "stream/ada", "in/bob", "out/bob/more"} {
		out, _ := bob.Try("mosquitto_sub", "-t", prefix+topic)
		contains(t, out, "denied")
	}
	everything := bob.Sub("#")
	everything.Await(t, "status online")
	for _, topic := range []string{"in/ada", "out/ada", "call/ada", "media/ada/in", "in/bob/more", "status"} {
		_, err := bob.Try("mosquitto_pub", "-t", prefix+topic, "-m", "forged")
		rig.Equal(t, err != nil, true) // at QoS 1 the broker can only hang up
		bob.Pub(prefix+topic, "forged", "-q", "0")
	}
	rig.Equal(t, ada.ask("a secret").Text, "You said: a secret")
	bob.Pub(prefix+"in/bob", "mine")
	everything.Await(t, "You said: mine")
	rig.Equal(t, strings.Contains(everything.String(), "secret") || strings.Contains(everything.String(), "forged"), false)
	rig.Equal(t, len(h.model.Requests()), 2)
}

func TestUnpairEndsALoginAtOnce(t *testing.T) {
	h, asked := newHome(t, ""), make(chan struct{})
	h.model.Then(modeltest.Steps(modeltest.Signal(asked), modeltest.Until(nil)))
	ada := h.pair("ada")
	sub := ada.Sub(prefix + "#")
	sub.Await(t, "online")
	ada.Pub(prefix+"in/ada", "take your time")
	<-asked
	contains(t, h.peep.Do("unpair", "Ada"), "unpaired")
	sub.Await(t, "Refused") // it has been cut off, and has tried again
	rig.Equal(t, post(t, ada.Link, "pair", nil).status, http.StatusForbidden)
	rig.Equal(t, h.pair("ada").connect().ask("anything for me?").Text, "You said: anything for me?")
	contains(t, h.peep.Do("tape", "log"), "has been unpaired")
	_, err := h.peep.Try("", "unpair", "bob")
	rig.WantError(t, err, "is not paired")
	_, err = h.peep.Try("", "pair", "ada/+")
	rig.WantError(t, err, "cannot name a peer")
}

type response struct {
	status int
	phones.Login
	Code string
}

// post sends a form to the page's server: by default, the link's own code.
func post(t *testing.T, link, route string, form any) (r response) {
	t.Helper()
	site, code, _ := strings.Cut(link, "#")
	if form == nil {
		form = map[string]string{"code": code}
	}
	body, _ := json.Marshal(form)
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	resp, err := client.Post(site+route, "application/json", strings.NewReader(string(body)))
	rig.Check(t, err)
	defer resp.Body.Close()
	_ = json.NewDecoder(resp.Body).Decode(&r)
	r.status = resp.StatusCode
	return r
}

func TestALinkWorksOnce(t *testing.T) {
	h := newHome(t, "")
	ada := h.pair("ada")
	page := post(t, ada.Link, "pair", nil)
	rig.Equal(t, page.Username == "ada" && page.Password != ada.Password, true)
	rig.Equal(t, post(t, ada.Link, "pair", nil).status, http.StatusForbidden)

	rig.Equal(t, post(t, ada.Link, "login", phones.Login{Username: "Ada ", Password: page.Password}).Username, "ada")
	again := post(t, ada.Link, "link", page.Login)
	rig.Equal(t, post(t, ada.Link, "pair", again).Username, "ada")
	h.peep.Do("tape", "forget", "ada")
	h.restart()
	for _, password := range []string{ada.Password, page.Password} {
		mqtttest.At(t, h.addr, "ada", password).Pub(prefix+"in/ada", "hello")
	}
}

func TestALinkRunsOutAndGuessingIsSlowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := agenttest.Start(t, agent.Options{Store: agenttest.Tape(t)})
		l := logins{host: k.Host(name), failures: failures{}}
		check := func(from string, login phones.Login) error {
			_, err := l.Check(from, login)
			return err
		}
		const eve, ada = "10.0.0.9:1", "10.0.0.2:1"
		code, _ := l.Invite("ada")
		time.Sleep(codeLife + time.Second)
		_, err := l.Redeem(ada, code)
		rig.WantError(t, err, "too old")

		code, _ = l.Invite("ada")
		login, err := l.Redeem(ada, " "+strings.ToUpper(code))
		rig.Check(t, err)
		for range freeFailures {
			rig.WantError(t, check(eve, phones.Login{Username: "ada", Password: "guess"}), "wrong")
		}
		rig.WantError(t, check(eve, login), "too many")
		rig.Check(t, check(ada, login))
		time.Sleep(failureEvery - time.Millisecond)
		rig.WantError(t, check(eve, login), "too many")
		time.Sleep(time.Millisecond)
		rig.Check(t, check(eve, login))
		rig.WantError(t, check(eve, phones.Login{Username: "ada", Password: "guess"}), "wrong")
		rig.WantError(t, check(eve, login), "too many")

		for i := range 3 * maxSuspects {
			_ = check(fmt.Sprintf("[fd00::%x]:1", i), phones.Login{})
		}
		rig.Equal(t, len(l.failures) <= maxSuspects+1, true)
	})
}

func TestHTTPSIsVerifiedByPeepsAuthority(t *testing.T) {
	ada := newHome(t, "").pair("ada")
	pem, err := os.ReadFile(ada.CA)
	rig.Check(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(pem)
	site, _, _ := strings.Cut(strings.Replace(ada.Link, "http:", "https:", 1), "#")
	for _, name := range []string{"", "hall.local", "localhost"} {
		client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: name}}}
		resp, err := client.Get(site + "ca.crt")
		rig.Check(t, err)
		served, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		rig.Equal(t, string(served), string(pem))
	}
}
