package bench

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

// A recipe says how to drive one kind of agent. Each keeps its default prompt and tools.
type recipe struct {
	onboard []string // writes its default workspace
	ask     []string // takes one message as a last argument
	serve   []string
	ready   string // what serve prints once it takes messages

	// file, under $HOME, gets config, in which $URL is the server and $PORT is free.
	file, config string
}

var recipes = map[string]recipe{
	"peep": {
		ask: []string{"ask"}, serve: []string{"run", "--mic", "off", "--speaker", "off", "--eyes", "off"}, ready: "web ok",
		file: ".peep/peep.yaml", config: "model: {url: $URL, key: none, name: instant}\nbroker: 127.0.0.1:0\nweb: 127.0.0.1:0\n",
	},
	"picoclaw": {
		onboard: []string{"onboard"}, ask: []string{"agent", "-m"}, serve: []string{"gateway"}, ready: "Gateway started",
		file: ".picoclaw/config.json", config: `{"version": 3, "gateway": {"host": "127.0.0.1", "port": $PORT},
			"agents": {"defaults": {"workspace": "~/.picoclaw/workspace", "model_name": "instant"}},
			"model_list": [{"model_name": "instant", "model": "openai/instant", "api_keys": ["none"], "api_base": "$URL"}]}`,
	},
	"nanobot": {
		onboard: []string{"onboard"}, ask: []string{"agent", "-m"}, serve: []string{"gateway"}, ready: "Agent loop started",
		file: ".nanobot/config.json", config: `{"gateway": {"host": "127.0.0.1", "port": $PORT},
			"agents": {"defaults": {"model": "instant", "provider": "custom"}},
			"providers": {"custom": {"apiKey": "none", "apiBase": "$URL"}}}`,
	},
	"bub": { // its gateway will not start without Telegram
		ask: []string{"run"}, serve: []string{"chat"}, ready: "workspace:",
		file: ".bub/config.yml", config: "model: openai:instant\napi_key: none\napi_base: $URL\n",
	},
}

// An agent is a program with a new home folder of its own.
type agent struct {
	recipe
	name, program, home string
	server              *server
	env                 []string
}

// newAgent knows the kind of agent by the name of its program.
func newAgent(b *testing.B, s *server, program string) *agent {
	name := filepath.Base(program)
	r, known := recipes[name]
	if !known {
		b.Fatalf("PEERS has %s: name programs called picoclaw, nanobot or bub", program)
	}
	if !filepath.IsAbs(program) {
		program = filepath.Join(rig.Root(), program)
	}
	a := &agent{recipe: r, name: name, program: program, home: b.TempDir(), server: s}
	if r.onboard != nil {
		a.run(b, r.onboard...)
	}
	a.configure(b, strings.NewReplacer("$URL", s.URL, "$PORT", rig.FreePort(b)).Replace(r.config))
	return a
}

func (a *agent) configure(b *testing.B, config string) {
	path := filepath.Join(a.home, a.file)
	rig.Check(b, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Check(b, os.WriteFile(path, []byte(config), 0o600))
}

// command inherits no key, proxy or exporter from the user's environment.
func (a *agent) command(args ...string) *exec.Cmd {
	cmd := exec.Command(a.program, args...)
	cmd.Dir = a.home
	cmd.Env = append([]string{
		"HOME=" + a.home, "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "PYTHONUNBUFFERED=1", "OTEL_SDK_DISABLED=true", "DO_NOT_TRACK=1",
		"HTTP_PROXY=" + a.server.deadEnd, "HTTPS_PROXY=" + a.server.deadEnd, "NO_PROXY=127.0.0.1",
		"TIKTOKEN_CACHE_DIR=" + os.Getenv("TIKTOKEN_CACHE_DIR"), // nanobot's vocabulary, which it would download
	}, a.env...)
	return cmd
}

func (a *agent) run(b *testing.B, args ...string) (output string, _ *os.ProcessState) {
	cmd := a.command(args...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out), cmd.ProcessState
}

// size is that of the binary, or of a Python program's virtual environment without the interpreter.
func (a *agent) size(b *testing.B) (total int64) {
	root := a.program
	if _, err := os.Stat(filepath.Join(root, "..", "..", "pyvenv.cfg")); err == nil {
		root = filepath.Join(root, "..", "..", "lib")
	}
	root, err := filepath.EvalSymlinks(root)
	rig.Check(b, err)
	for _, file := range files(b, root) {
		total += file.size
	}
	return total
}

type file struct{ size, changed int64 }

func files(b *testing.B, root string) map[string]file {
	found := map[string]file{}
	rig.Check(b, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			found[path] = file{info.Size(), info.ModTime().UnixNano()}
		}
		return err
	}))
	return found
}
