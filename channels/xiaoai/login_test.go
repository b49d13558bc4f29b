package xiaoai

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
)

func (h *house) doctor(want ...string) {
	h.t.Helper()
	out, err := h.peep.Try("", "doctor", "--json", name)
	out += fmt.Sprint(err)
	wantNoSecret(h.t, out)
	for _, part := range want {
		if !strings.Contains(out, part) {
			h.t.Errorf("want %q in %s", part, out)
		}
	}
}

// loggedIn wants these logins since it was last called.
func (h *house) loggedIn(want ...string) {
	h.t.Helper()
	h.with(func() { rig.Equal(h.t, h.logins, want); h.logins = nil })
}

func TestLoginIsStoredAndRenewsItself(t *testing.T) {
	h := newHouse(t, account)
	h.doctor("Kitchen", "answers to")
	h.loggedIn("micoapi by password")
	path := filepath.Join(h.peep.Home, tokenFile)
	info, err := os.Stat(path)
	rig.Check(t, err)
	rig.Equal(t, info.Mode().Perm(), 0o600)

	h.start("answers to").loggedIn()
	h.hears("kitchen", "请问 a")
	h.want("kitchen pauses", "kitchen says You said: a", listens)
	h.with(func() { h.epoch++ })
	h.hears("kitchen", "请问 b")
	h.want("kitchen pauses", "kitchen says You said: b", listens)
	h.loggedIn("xiaomiio by token", "micoapi by token", "xiaomiio by token")
	h.with(func() { h.epoch, h.passVoid = 5, true })
	h.polled(1)
	h.loggedIn("micoapi by password")
	rig.Check(t, h.running.Stop())

	other := newHouse(t, account) // other servers must not get these tokens
	rig.Check(t, os.Rename(path, filepath.Join(other.peep.Home, tokenFile)))
	other.doctor("answers to")
	other.loggedIn("micoapi by password")

	rig.Check(t, os.WriteFile(path, []byte(`{"for`), 0o600))
	h.doctor("answers to")
}

func TestExpiredCookieSaysHowToRenewIt(t *testing.T) {
	h := newHouse(t, pasted)
	h.add("study", "Study", "LX06") // the cookie picks one
	h.start("Kitchen", "needs a passToken or password")
	h.with(func() { h.epoch++ })
	h.running.Log.Await(t, "the login has expired: "+renewal)
	rig.Check(t, h.running.Stop())

	h.configure(`speakers: Study, cookie: "Cookie: deviceId=wb_1; junk={\"a\"};userId=` + userID + `;\r\n serviceToken=s3cret-site; passToken=` + passToken + `;"`)
	h.doctor("Study", "answers to")
	h.loggedIn("micoapi by token")
	h.with(func() { h.epoch, h.passVoid = 5, true })
	h.doctor("has expired", "passToken in xiaoai.cookie")
}

func TestRefusedPasswordIsNotHammered(t *testing.T) {
	h := newHouse(t, account+"x").start("check xiaoai.user and xiaoai.password")
	retried := func() {
		for goal := len(h.slept()) + 3; len(h.slept()) < goal; {
			runtime.Gosched()
		}
	}
	retried()
	h.loggedIn("micoapi by password")
	h.elapsed.Add(int64(holdTime))
	retried()
	h.loggedIn("micoapi by password")
}

func TestDoctorNamesWhatIsWrong(t *testing.T) {
	stranger := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a stranger got %s", r.URL) }))
	defer stranger.Close()
	for want, spoil := range map[string]func(*house){
		"verified by a person: sign in": func(h *house) { h.verify = true },
		"is not followed":               func(h *house) { h.location = stranger.URL + "/sts" },
		"HTTP 302":                      func(h *house) { h.history = http.RedirectHandler(stranger.URL, http.StatusFound).ServeHTTP },
		"even a new login": func(h *house) {
			h.history = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }
		},
		"cannot be reached": func(h *house) { h.history = func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) } },
		"has no speaker":    func(h *house) { h.devices = nil },
		"is offline":        func(h *house) { h.devices[0]["presence"] = "offline" },
		`one of \"Kitchen\" (LX06), \"Study\" (L05B)`: func(h *house) { h.add("study", "Study", "L05B") },
		"give the name":            func(h *house) { h.configure(account + ", speakers: Kitchn") },
		"twice":                    func(h *house) { h.configure(account + ", speakers: [Kitchen, 100]") },
		"needs its execute action": func(h *house) { h.devices[0]["hardware"] = "NEW1" },
		"may stay silent":          func(h *house) { h.devices[0]["hardware"] = "L05C"; h.configure(pasted) },
		"no login":                 func(h *house) { h.configure("") },
	} {
		h := newHouse(t, account)
		h.with(func() { spoil(h) })
		h.doctor(want)
	}
}

func TestBadSettings(t *testing.T) {
	h := newHouse(t, "")
	for section, want := range map[string]string{
		"user: mum":                          "no whole login",
		"speakers: Kitchen":                  "no whole login",
		"cookie: serviceToken=s3cret":        "xiaoai.cookie",
		account + ", trigger: []":            "xiaoai.trigger",
		account + ", trigger: '，'":           "xiaoai.trigger",
		account + ", poll: 10ms":             "500ms",
		account + ", speakers: [a b, A B]":   "speaker 2",
		account + ", speakers: {execute: 5}": "5-3",
	} {
		h.configure(section)
		_, err := h.peep.Try("", "ask", "/help")
		rig.WantError(t, err, want)
		wantNoSecret(t, err.Error())
	}

	p := &plugin{config: config{User: user, Password: password, Trigger: []string{"*"}, Speakers: []settings{{Child: true}}, Servers: h.servers}}
	setUp := func() error {
		_, err := agent.New(agent.Options{Device: agenttest.Device(t), Store: agenttest.Tape(t), Plugins: []agent.Plugin{p}})
		return err
	}
	rig.WantError(t, setUp(), "needs child mode")
	p.config.Servers.MiNA = "localhost"
	rig.WantError(t, setUp(), "xiaoai.servers.mina")
}
