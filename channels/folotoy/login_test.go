package folotoy

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"example.com/peep/agent"
	"example.com/peep/agent/child"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/agenttest"
	"example.com/peep/internal/rig/mqtttest"
	"example.com/peep/internal/rig/peeptest"
)

// doctor gives what `peep doctor` says, which must not hold the key.
func doctor(t *testing.T, peep *peeptest.Peep, want string) {
	t.Helper()
	out, err := peep.Try("", "doctor", name)
	if out += fmt.Sprint(err); !strings.Contains(out, want) || strings.Contains(out, key) {
		t.Errorf("want %q and no key in %s", want, out)
	}
}

// Mosquitto's password file cannot hold a name with a colon, so this reads the packet itself.
func TestBothWaysToLogIn(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		rig.Equal(t, r.Method+" "+r.URL.Path+" "+r.Header.Get("Content-Type"), "POST /v1/openapi/create_mqtt_token application/json")
		switch {
		case r.Header.Get("Authorization") != "Bearer "+key:
			http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
		case string(body) == `{"toy_sn":"SN1"}`:
			fmt.Fprint(w, `{"username":"user7","password":"token7"}`)
		default:
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}
	}))
	defer api.Close()
	broker, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	defer broker.Close()
	logins := make(chan string, 4)
	go func() {
		for conn, err := broker.Accept(); err == nil; conn, err = broker.Accept() {
			packet, _ := packets.ReadPacket(conn)
			if c, ok := packet.(*packets.ConnectPacket); ok {
				logins <- fmt.Sprint(c.ClientIdentifier, " ", c.Username, " ", string(c.Password), " ", c.CleanSession)
			}
			conn.Close()
		}
	}()
	try := func(section, want string) {
		t.Helper()
		doctor(t, peeptest.New(t, fmt.Sprintf("folotoy: {url: %q, api: %q, %s}", broker.Addr(), api.URL, section), child.New, New), want)
	}

	try("toys: "+bear, "did not take the connection")
	rig.Equal(t, <-logins, "openapi:SN1 openapi:SN1 "+key+" true")
	try("toys: {sn: SN1}, api_key: "+key, "did not take the connection")
	rig.Equal(t, <-logins, "openapi:user7 openapi:user7 token7 true")
	try("toys: {sn: SN1}, api_key: old-"+key, "refused the API key")
	try("toys: {sn: SN2}, api_key: "+key, "gave no login (HTTP 307)")
	try("toys: []", "no toy")
}

func TestRefusedLoginIsNamed(t *testing.T) {
	broker := mqtttest.New(t)
	broker.RequireLogin("someone", "else")
	broker.Start()
	n := newNursery(t, broker, "toys: "+bear).start()
	n.running.Log.Await(t, "refused the login: check the toy's sn and key")
	doctor(t, n.Peep, "refused the login")
	rig.Equal(t, strings.Contains(n.running.Log.String(), key), false)
}

func TestDoctorLeavesARunningToyAlone(t *testing.T) {
	n := newNursery(t, mqtttest.Start(t), "toys: "+bear)
	doctor(t, n.Peep, "logged in at")
	n.start("bear").linger(1)
	doctor(t, n.Peep, "connected to")
	n.ask(2, "hi")
	n.hear("SN1 1/2 END", "SN1 2/1 You said: hi")
	rig.Equal(t, strings.Contains(n.running.Log.String(), "broke"), false)
}

func TestChildModeNeedsNoSectionButMustBeBuilt(t *testing.T) {
	setUp := func(isChilds string, ahead ...agent.Plugin) (*agent.Kernel, error) {
		p := New().(*plugin)
		p.config = config{URL: "127.0.0.1:1", API: "http://127.0.0.1:1", Toys: []settings{{SN: "SN1", Key: key, Child: isChilds}}}
		return agent.New(agent.Options{Device: agenttest.Device(t), Store: agenttest.Tape(t), Plugins: append(ahead, p)})
	}
	k, err := setUp("", child.New())
	rig.Check(t, err)
	rig.Equal(t, k.Host("test").Status().Health[0].Detail, "on for folotoy:SN1")
	_, err = setUp("")
	rig.WantError(t, err, "SN1 needs child mode", "child: false")
	_, err = setUp("off")
	rig.Check(t, err)
}

func TestBadSettings(t *testing.T) {
	const local = "url: '127.0.0.1:1', api: 'http://127.0.0.1:1', "
	for section, want := range map[string]string{
		local + "toys: {key: " + key + "}":                      "serial number",
		local + "toys: {sn: 'a/#', key: k}":                     "serial number",
		local + "toys: {sn: a}":                                 "no login",
		local + "toys: {sn: a, key: k, name: '*'}":              "name",
		local + "toys: {sn: a, key: k, child: maybe}":           "true, false",
		local + "toys: [" + bear + ", {sn: SN1, key: k}]":       "toy 2",
		local + "toys: [" + strings.Repeat(bear+", ", 17) + "]": "limit is 16",
		local + "api_key: " + key:                               "no toy",
		"url: 'tcp://a:" + key + "@127.0.0.1'":                  "folotoy.url",
		"url: 'http://127.0.0.1'":                               "folotoy.url",
		"api: " + key:                                           "folotoy.api",
	} {
		_, err := peeptest.New(t, "folotoy: {"+section+"}", child.New, New).Try("", "ask", "/help")
		rig.WantError(t, err, want)
		rig.Equal(t, strings.Contains(err.Error(), key), false)
	}
}
