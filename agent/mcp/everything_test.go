//go:build e2e

package mcp_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"example.com/peep/agent/mcp"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
)

const everythingVersion = "2026.8.31"

// The server listens on every interface and has no option against it, so Node loads this first.
const loopbackOnly = `
const net = require("net"), listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port) {
	return listen.call(this, Number(port), "127.0.0.1", () => {
		const at = this.address();
		console.error("bound to " + at.address + ":" + at.port + " only");
	});
};`

// everything installs the reference server, once, and returns Node and its script.
func everything(t *testing.T) (node, script string) {
	node = rig.Program(t, "node", "nodejs")
	dir := rig.Local("server-everything-" + everythingVersion)
	if _, err := os.Stat(filepath.Join(dir, "package-lock.json")); err != nil { // npm writes it last
		rig.Run(t, rig.Program(t, "npm", "npm"), "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund",
			"@modelcontextprotocol/server-everything@"+everythingVersion)
	}
	return node, filepath.Join(dir, "node_modules", "@modelcontextprotocol", "server-everything", "dist", "index.js")
}

func everythingOverHTTP(t *testing.T, port string) (bound string, stop func() error) {
	node, script := everything(t)
	preload := filepath.Join(t.TempDir(), "loopback.cjs")
	rig.Check(t, os.WriteFile(preload, []byte(loopbackOnly), 0o600))
	cmd := exec.Command(node, "--require", preload, script, "streamableHttp")
	cmd.Env = []string{"PORT=" + port}
	out, stop := rig.Start(t, cmd)
	out.Await(t, "bound to 127.0.0.1:")
	out.Await(t, " only")
	return regexp.MustCompile(`:(\d+) only`).FindStringSubmatch(out.String())[1], stop
}

func TestEverything(t *testing.T) {
	node, script := everything(t)
	port, _ := everythingOverHTTP(t, "0")
	for way, entry := range map[string]string{
		"stdio": fmt.Sprintf("command: %q, args: [%q, stdio]", node, script),
		"http":  fmt.Sprintf("url: 'http://127.0.0.1:%s/mcp'", port),
	} {
		t.Run(way, func(t *testing.T) {
			b := start(t, "servers: [{name: e, %s}]", entry)
			b.health.Await(t, "mcp.e ok: tools: 13\n")
			for ask, want := range map[string]string{
				"/mcp_e_echo café":                                         "Echo: café",
				"/mcp_e_get-sum a=2 b=3":                                   "is 5",
				"/mcp_e_get-sum a=2":                                       "error: ",
				"/mcp_e_get-tiny-image":                                    "[image: image/png, ",
				"/mcp_e_get-structured-content Chicago":                    `"temperature"`,
				"/mcp_e_get-resource-links count=1":                        "[link: demo://",
				"/mcp_e_get-resource-reference":                            "[resource: demo://",
				"/mcp_e_trigger-long-running-operation duration=1 steps=2": "completed",
			} {
				contains(t, b.ask(ask), want)
			}
		})
	}
}

func TestEverythingComesBack(t *testing.T) {
	port, stop := everythingOverHTTP(t, "0")
	peep := peeptest.New(t, modeltest.New(t).Config()+"mcp: {servers: [{name: e, url: 'http://127.0.0.1:"+port+"/mcp'}]}", mcp.New)
	run := peep.Start()
	run.Log.Await(t, "mcp.e ok")
	_ = stop() // it dies of the signal
	run.Log.Await(t, "mcp.e failed")
	everythingOverHTTP(t, port)
	run.Log.Await(t, "mcp.e ok")
	rig.Equal(t, peep.Do("ask", "/mcp_e_echo back"), "Echo: back\n")
}
