package mqtt

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/mqtttest"
)

// authority has OpenSSL write NAME.crt, and a certificate and key under it for each holder.
func authority(t *testing.T, dir, name string, holders ...string) {
	request := func(name string, more ...string) {
		at := filepath.Join(dir, name)
		rig.Run(t, rig.Program(t, "openssl", "openssl"), append([]string{
			"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
			"-subj", "/CN=" + name, "-keyout", at + ".key", "-out", at + ".crt",
		}, more...)...)
	}
	request(name)
	for _, holder := range holders {
		request(holder, "-CA", filepath.Join(dir, name+".crt"), "-CAkey", filepath.Join(dir, name+".key"), "-addext", "subjectAltName=IP:127.0.0.1")
	}
}

func TestTLS(t *testing.T) {
	h, tcp, ws := newHouse(t), rig.FreePort(t), rig.FreePort(t)
	dir := h.peep.Home
	authority(t, dir, "ca", "broker", "peep")
	authority(t, dir, "other", "stranger")
	secure := fmt.Sprintf("cafile %s/ca.crt\ncertfile %[1]s/broker.crt\nkeyfile %[1]s/broker.key\nrequire_certificate true", dir)
	h.broker = mqtttest.Start(t, "listener "+tcp+" 127.0.0.1", secure, "listener "+ws+" 127.0.0.1", "protocol websockets", "socket_domain ipv4", secure)
	h.client = h.broker.Subscribe(prefix + "out/#")
	ca, _ := os.ReadFile(filepath.Join(dir, "ca.crt"))
	rig.Check(t, os.WriteFile(filepath.Join(dir, "notepad.crt"), []byte("\uFEFF"+strings.ReplaceAll(string(ca), "\n", "\r\n")), 0o600))

	const own = ", cert: peep.crt, key: peep.key"
	for settings, want := range map[string]string{
		"mqtts://127.0.0.1:" + tcp + `", ca: notepad.crt` + own:                         "mqtt ok",
		"wss://127.0.0.1:" + ws + `", ca: ca.crt` + own:                                 "mqtt ok",
		"mqtts://127.0.0.1:" + tcp + `"` + own:                                          "is not trusted",
		"wss://127.0.0.1:" + ws + `", ca: other.crt` + own:                              "is not trusted",
		"mqtts://localhost:" + tcp + `", ca: ca.crt` + own:                              "is not trusted",
		"mqtts://127.0.0.1:" + tcp + `", ca: ca.crt`:                                    "mqtt.cert",
		"mqtts://127.0.0.1:" + tcp + `", ca: ca.key`:                                    "set mqtt.ca",
		"mqtts://127.0.0.1:" + tcp + `", ca: ca.crt, cert: peep.crt, key: stranger.key`: "files that match",
	} {
		h.configure(`mqtt: {url: "` + settings + "}")
		run := h.peep.Start()
		if run.Log.Await(t, want); want == "mqtt ok" {
			rig.Equal(t, h.ask("ada", "hello").Text, "You said: hello")
		}
		rig.Check(t, run.Stop())
	}
}
