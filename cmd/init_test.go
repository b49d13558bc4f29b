package cmd_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
)

func TestInitTriesTheAnswersAndNeverOverwrites(t *testing.T) {
	server, peep := modeltest.New(t, modeltest.Fail(401, "no")), peeptest.New(t, "")
	server.Mux.Handle("GET /v1/models", modeltest.Raw(`{"data":[{"id":"listed"}]}`))
	t.Setenv("TEST_KEY", "right")
	answers := []string{"OTHER", server.URL, "wrong", "", "n", "11", server.URL, "${TEST_KEY}", ""}
	out, err := peep.Try(strings.Join(answers, "\r\n")+"\r\n", "init")
	rig.Check(t, err)
	rig.Equal(t, strings.Contains(out, "That did not work") && strings.Contains(out, "refused the key"), true)

	path := filepath.Join(peep.Home, "peep.yaml")
	want := "model:\n  url: " + server.URL + "\n  key: ${TEST_KEY}\n  name: listed\n"
	info, err := os.Stat(path)
	rig.Check(t, err)
	rig.Equal(t, info.Mode().Perm(), 0o600)
	rig.Equal(t, peep.Do("ask", "hello"), "You said: hello\n")
	rig.Equal(t, server.Requests()[2].Header.Get("Authorization"), "Bearer right")

	_, err = peep.Try("", "init")
	rig.WantError(t, err, "never overwrites")
	written, _ := os.ReadFile(path)
	rig.Equal(t, string(written), want)
}

func TestInitWithNobodyToAnswer(t *testing.T) {
	t.Setenv("OPENAI_BASE_URL", modeltest.New(t, modeltest.Fail(500, "down")).URL)
	t.Setenv("OPENAI_API_KEY", "secret")
	peep := peeptest.New(t, "")
	_, err := peep.Try("", "init")
	rig.WantError(t, err, "down", "nothing was written")

	peep.Do("init")
	written, err := os.ReadFile(filepath.Join(peep.Home, "peep.yaml"))
	rig.Check(t, err)
	rig.Equal(t, strings.Contains(string(written), "key: ${OPENAI_API_KEY}"), true)
}
