package mqtt

import (
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/mqtttest"
)

func TestStatusAndState(t *testing.T) {
	h := newHouse(t).start(modeltest.Say("[mood:happy] A secret."), modeltest.Fail(400, "cannot take (a secret)"))
	status, state := h.broker.Subscribe(prefix+"status"), h.broker.Sub(prefix+"state")
	rig.Equal(t, status.Next(), mqtttest.Message{Topic: prefix + "status", Payload: "online", QoS: 1, Retained: true})
	state.Await(t, `"phase":"idle","mood":"neutral"`)
	h.ask("ada", "a secret")
	state.Await(t, `"phase":"idle","mood":"happy"`)
	h.ask("ada", "a secret")
	state.Await(t, "refused the request")
	rig.Equal(t, strings.Contains(state.String(), "secret"), false)

	rig.Check(t, h.run.Stop())
	rig.Equal(t, status.Next().Payload, "offline")
}

func TestConnectsWheneverTheBrokerAppears(t *testing.T) {
	h := newHouse(t)
	h.broker.Stop()
	run := h.peep.Start()
	run.Log.Await(t, "check that it is running")
	for _, text := range []string{"first", "second"} {
		h.broker.Start()
		run.Log.Await(t, "mqtt ok")
		h.client.Connect()
		for got := h.ask("ada", text); got.Text != "You said: "+text; got = h.next() {
			rig.Equal(t, got.Text, "You said: first") // again, if the broker stopped right after it
		}
		h.broker.Stop()
		run.Log.Await(t, "mqtt failed")
	}
}

func TestReplyOutlastsASilentNetwork(t *testing.T) {
	asked, release := make(chan struct{}), make(chan struct{})
	h := newHouse(t)
	wifi := h.broker.Relay()
	h.configure(fmt.Sprintf("mqtt: {url: %q, keepalive: 2s}", wifi.Addr))
	h.start(modeltest.Steps(modeltest.Signal(asked), modeltest.Until(release), modeltest.Say("Still here.")))
	status := h.broker.Subscribe(prefix + "status")
	rig.Equal(t, status.Next().Payload, "online")

	h.client.Publish(prefix+"in/ada", "hello")
	<-asked
	wifi.Mute(true)
	close(release)
	h.run.Log.Await(t, "mqtt failed")
	rig.Equal(t, status.Next().Payload, "offline") // the will
	wifi.Mute(false)
	rig.Equal(t, h.next().Text, "Still here.")
	rig.Equal(t, status.Next().Payload, "online")
}

func TestRepliesOutlastAnOutageAndARestartInOrder(t *testing.T) {
	asked, release := make(chan struct{}), make(chan struct{})
	h := newHouse(t).start(modeltest.Steps(modeltest.Signal(asked), modeltest.Until(release), modeltest.Say("You said: 0")))
	stream := h.broker.Subscribe(prefix + "stream/ada")
	for i := range 20 {
		h.client.Publish(prefix+"in/ada", fmt.Sprintf(`{"id":%d,"text":"%[1]d","wait":true}`, i))
	}
	<-asked
	stream.Next()
	h.client.Publish(prefix+"in/ada", `{"id":0,"text":"again"}`)
	stream.Next() // so peep has all of them
	last := make(chan struct{})
	for range 18 {
		h.model.Then(modeltest.Say("More."))
	}
	h.model.Then(modeltest.Signal(last))
	h.broker.Stop()
	close(release)
	<-last
	rig.Check(t, h.run.Stop())

	h.broker.Start()
	h.client.Connect()
	h.start()
	for i := range 20 {
		rig.Equal(t, h.next().ReplyTo, any(float64(i)))
	}
}

func TestStopAnswersWhatWasUnderWay(t *testing.T) {
	asked := make(chan struct{})
	h := newHouse(t).start(modeltest.Steps(modeltest.Signal(asked), modeltest.Until(nil)))
	h.client.Publish(prefix+"in/ada", "hello")
	<-asked
	rig.Check(t, h.run.Stop())
	got := h.next()
	rig.Equal(t, got.Error && strings.Contains(got.Text, "peep is stopping"), true)
}

func TestLogin(t *testing.T) {
	h := newHouse(t)
	h.broker.Stop()
	h.broker.RequireLogin("peep", "s3cret")
	h.broker.Start()
	for settings, want := range map[string]string{
		`url: %s`: "wants a login",
		`url: %s, username: peep, password: not-s3cret`: "refused the login",
		`url: "mqtt://peep:s3cret@%s"`:                  "mqtt ok",
		`url: "mqtts://peep:s3cret@%s"`:                 "check the scheme and port",
	} {
		h.configure("mqtt: {" + fmt.Sprintf(settings, h.broker.Addr) + "}")
		run := h.peep.Start()
		run.Log.Await(t, want)
		rig.Equal(t, strings.Contains(run.Log.String()+h.peep.Do("status"), "s3cret"), false)
		rig.Check(t, run.Stop())
	}
}

func TestWebSocket(t *testing.T) {
	h, port := newHouse(t), rig.FreePort(t)
	h.broker = mqtttest.Start(t, "listener "+port+" 127.0.0.1", "protocol websockets", "socket_domain ipv4")
	h.client = h.broker.Subscribe(prefix + "out/#")
	h.configure(`mqtt: {url: "ws://127.0.0.1:` + port + `/mqtt"}`)
	rig.Equal(t, h.start().ask("ada", "hello").Text, "You said: hello")
}

func TestBadAddressNamesNoSecret(t *testing.T) {
	for address, want := range map[string]string{
		"http://nas": "unknown scheme", "nas:99999": "impossible port", "tcp://peep:s3c/ret@nas": "not a broker's address",
	} {
		_, err := parseBroker(config{URL: address}, "")
		rig.WantError(t, err, want)
		rig.Equal(t, strings.Contains(err.Error(), "s3c"), false)
	}
}

// paho has no default port.
func TestEachSchemeHasItsUsualPort(t *testing.T) {
	for address, want := range map[string]string{"nas": "nas:1883", "mqtts://nas": "nas:8883", "wss://[::1]/mqtt": "[::1]:443"} {
		b, err := parseBroker(config{URL: address}, "")
		rig.Check(t, err)
		rig.Equal(t, b.url.Host, want)
	}
}
