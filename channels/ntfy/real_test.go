//go:build e2e

package ntfy

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/agent"
	"example.com/peep/internal/rig"
	"example.com/peep/tape"
)

const token = "tk_secretsecretsecretsecretsecre"

// realServer starts an ntfy that admits only token, and gives its address.
func realServer(t *testing.T, flags ...string) string {
	program := rig.Local("ntfy", "bin", "ntfy")
	if _, err := os.Stat(program); err != nil {
		rig.Missing(t, program, "run `make e2e`")
	}
	addr, dir := "127.0.0.1:"+rig.FreePort(t), t.TempDir()
	config := filepath.Join(dir, "server.yml") // in place of the machine's own
	rig.Check(t, os.WriteFile(config, nil, 0o600))
	out, _ := rig.Start(t, exec.Command(program, append([]string{"serve", "--config", config, "--listen-http", addr,
		"--auth-file", filepath.Join(dir, "users.db"), "--auth-default-access", "read-only",
		"--auth-users", "peep:$2a$10$" + strings.Repeat("a", 53) + ":admin", "--auth-tokens", "peep:" + token}, flags...)...))
	out.Await(t, "Listening on")
	return addr
}

func TestRealServer(t *testing.T) {
	address := realServer(t)
	r := start(t, config{Token: token, Topics: []string{
		"ada=http://" + address + "/secret", "bob=http://:" + token + "@" + address + "/secret2", "eve=http://eve:secret@" + address + "/secret3",
	}})
	r.push("phone:eve", "hello")
	r.awaitHealth(agent.Failed, "wants another login (HTTP 401)")

	for session, topic := range map[tape.Session]string{"phone:ada": "secret", "phone:bob": "secret2"} {
		stream, err := http.Get("http://" + address + "/" + topic + "/json")
		rig.Check(t, err)
		events := json.NewDecoder(stream.Body)
		var got struct{ Title, Message string }
		rig.Check(t, events.Decode(&got)) // "open"
		for text, want := range map[string]string{
			"two\nlines 茶":               "two\nlines 茶",
			`{"topic":"other"}`:          `{"topic":"other"}`,
			"bad \xff byte":              "bad \uFFFD byte",
			strings.Repeat("a", maxText): strings.Repeat("a", maxText),
			strings.Repeat("b", 4096):    strings.Repeat("b", maxText-3) + "…",
		} {
			r.push(session, text)
			rig.Check(t, events.Decode(&got))
			rig.Equal(t, []string{got.Title, got.Message}, []string{"küche", want})
		}
		stream.Body.Close()
	}
}

func TestRealRateLimit(t *testing.T) {
	address := realServer(t, "--visitor-request-limit-burst", "2", "--visitor-request-limit-replenish", "2s")
	r := start(t, config{Token: token, Topics: []string{"ada=http://" + address + "/secret"}})
	for range 4 {
		r.push("phone:ada", "hello")
	}
	r.awaitHealth(agent.Failed, "HTTP 429")
	r.awaitHealth(agent.OK, "")
}
