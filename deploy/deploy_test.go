package deploy_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/peep/cmd"
	"example.com/peep/deploy"
	"example.com/peep/deploy/internal/payload"
	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/modeltest"
	"example.com/peep/internal/rig/peeptest"
)

func TestMain(m *testing.M) {
	rig.Isolate()
	os.Exit(m.Run())
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	rig.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	rig.Check(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// scriptedSSH answers for a board. Of the scripts it runs only the upload, into its own folder.
const scriptedSSH = `#!/bin/sh
export HOME="${0%/*}"
echo "$@" >>"$HOME/commands"
for script; do :; done
case $script in
*uname*) printf 'Welcome!\nsystem=Linux\nmachine=aarch64\nsystemd=yes\nfree=999999\n%b' "$FACTS" ;;
*'id -u'*) echo "$WAY" ;;
*'cat >'*) head -c "${ARRIVES:-9999}" | sh -c "$script"; exit "${UPLOAD:-$?}" ;;
*'deploy install -'*) cat >"$HOME/payload" ;;
esac
`

type workstation struct {
	*peeptest.Peep
	t     *testing.T
	board string // the folder of the scripted ssh
}

func newWorkstation(t *testing.T, config string) workstation {
	w := workstation{peeptest.New(t, config, deploy.New), t, t.TempDir()}
	write(t, w.board, "ssh", scriptedSSH)
	write(t, w.board, "peep-linux-arm64", "\nbuild\tGOOS=linux\nbuild\tGOARCH=arm64\n")
	t.Setenv("PATH", w.board+":"+os.Getenv("PATH"))
	t.Setenv("WAY", ",free")
	return w
}

func (w workstation) deploy(stdin string, flags ...string) (string, error) {
	return w.Try(stdin, append([]string{"deploy", "pi@board", "--binary", w.board, "--wake-from", w.board}, flags...)...)
}

func (w workstation) sent() *payload.Payload {
	p, err := payload.Open(filepath.Join(w.board, "payload"))
	rig.Check(w.t, err)
	return p
}

func TestWhatIsBrought(t *testing.T) {
	w := newWorkstation(t, `
model: {url: "http://localhost:8080/v1", key: "${MODEL_KEY}"} # not ${UNUSED}
mqtt: {url: "${BROKER}", ca: certs/ca.pem, password: "$${UNUSED}"}
web: 127.0.0.1:7337
voice: {wake: [own/luna.json], mic: "malgo:Built-in"}
`)
	for _, name := range []string{"soul.md", "skills/a/SKILL.md", "update.pub", "certs/ca.pem", "own/luna.json", "own/luna.tflite"} {
		write(t, w.Home, name, name)
	}
	for _, name := range []string{"tape.db", "MEMORY.md", "update.key", "tls/ca.key", "Wake/own.json"} {
		write(t, w.Home, name, "stays")
	}
	write(t, w.Home, "peep.env", "FROM_FILE=1\nMODEL_KEY=older")
	for name, value := range map[string]string{"MODEL_KEY": "hunter2", "BROKER": "tcp://[::1]:1883", "UNUSED": "1", "OPENAI_API_KEY": "another's", "FROM_FILE": "1"} {
		t.Setenv(name, value)
	}
	out, err := w.deploy("", "--board", "USB")
	rig.Check(t, err)
	has(t, out, "warning: model.url is on loopback", "warning: mqtt.url is on loopback", "warning: web listens", "warning: voice.mic",
		"Wake is not read: rename it to wake")
	rig.Equal(t, strings.Count(out, "warning"), 5)

	p := w.sent()
	rig.Equal(t, p.Board, "usb")
	rig.Equal(t, string(p.Home["peep.env"]), "BROKER=\"tcp://[::1]:1883\"\nFROM_FILE=\"1\"\nMODEL_KEY=\"hunter2\"\n")
	rig.Equal(t, len(p.Home), 8)
	rig.Equal(t, string(p.Home["SOUL.md"]), "soul.md")
	rig.Equal(t, slices.ContainsFunc([]string{"tape.db", "MEMORY.md", "update.key", "tls"}, p.Home.Has), false)
	commands, err := os.ReadFile(filepath.Join(w.board, "commands"))
	rig.Check(t, err)
	rig.Equal(t, strings.Contains(out+string(commands), "hunter2"), false)
}

func TestTheWorkstationsOwnSecretsStayBehind(t *testing.T) {
	w := newWorkstation(t, `{mqtt: {password: "${SHARED}"}, voice: {mic: off}}`)
	write(t, w.Home, "boards.yaml", `{password: "${SHARED}", boards: [{name: shed, password: "${SHED}"}]}`)
	var file string
	for _, name := range []string{"SHARED", "SHED", "PEEP_KEY_PASSWORD", "WIFI_PASSWORD"} {
		file += name + "=1\n"
		t.Setenv(name, "") // so that what peep sets is undone
		os.Unsetenv(name)
	}
	write(t, w.Home, "peep.env", file)
	_, err := w.deploy("")
	rig.Check(t, err)
	secrets, err := payload.ParseSecrets(w.sent().Home["peep.env"])
	rig.Check(t, err)
	delete(secrets, payload.ServerVar) // the rig's own
	rig.Equal(t, secrets.Names(), []string{"SHARED"})
}

func TestOnlyAFreshBoardGetsInitAndAWakeWord(t *testing.T) {
	w := newWorkstation(t, "")
	t.Setenv("FACTS", `home=yes\n`)
	_, err := w.deploy("")
	rig.Check(t, err)
	rig.Equal(t, w.sent().Home, nil)

	t.Setenv("FACTS", "")
	out, err := w.deploy("", "--dry-run")
	rig.Check(t, err)
	has(t, out, "`peep init` would run", "okay_nabu would be fetched")

	server := modeltest.New(t)
	_, err = w.deploy("other\n"+server.URL+"\nhunter2\nscripted\n", "--wake-from", rig.Data(t, "wake/models"))
	rig.Check(t, err)
	has(t, string(w.sent().Home["peep.yaml"]), server.URL)
	rig.Equal(t, w.sent().Home.Has("wake/okay_nabu.tflite"), true)
}

func TestEachFaultStopsBeforeTheInstaller(t *testing.T) {
	for want, c := range map[string]struct{ env, flags string }{
		"does not run systemd":                    {env: `FACTS=systemd=\n`},
		`runs "Darwin"`:                           {env: `FACTS=system=Darwin\n`},
		`processor is "mips"`:                     {env: `FACTS=machine=mips\n`},
		"peep-linux-armv7: no such file":          {env: `FACTS=bits=32\n`},
		"is for arm64, and the board is armv6":    {env: `FACTS=machine=armv6l\n`, flags: "--binary peep-linux-arm64"},
		"is not a peep for Linux":                 {flags: "--binary ssh"},
		"needs 17 MiB in /var/lib, and 2 are":     {env: `FACTS=free=2048\n`},
		"has no sudo":                             {env: "WAY=,none"},
		"it needs a password":                     {env: "WAY=/usr/bin/sudo"},
		"wrong checksum":                          {env: "ARRIVES=9"},
		"did not arrive: the connection failed":   {env: "ARRIVES=9 UPLOAD=255"},
		`unknown board "hat": use one of`:         {flags: "--board hat"},
		`there is no "SOUL.md"`:                   {flags: "--replace SOUL.md"},
		"the config cannot be read: stat no.yaml": {flags: "--config no.yaml"},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorkstation(t, "voice: {mic: off}")
			t.Chdir(w.board)
			for pair := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(pair, "=")
				t.Setenv(name, value)
			}
			_, err := w.deploy("", strings.Fields(c.flags)...)
			rig.WantError(t, err, want)
			left, _ := filepath.Glob(filepath.Join(w.board, "[.p][pa][ey]*"))
			rig.Equal(t, left, nil)
		})
	}
}

func TestAHostThatDoesNotAnswer(t *testing.T) {
	ssh, w := rig.Program(t, "ssh", "openssh-client"), newWorkstation(t, "")
	door, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	defer door.Close()
	go func() {
		if conn, err := door.Accept(); err == nil {
			conn.Close()
		}
	}()
	write(t, w.board, "ssh", fmt.Sprintf("#!/bin/sh\nexec %s -F /dev/null -o HostName=127.0.0.1 -p %d \"$@\"\n", ssh, door.Addr().(*net.TCPAddr).Port))
	_, err = w.deploy("")
	has(t, fmt.Sprint(err), "cannot reach pi@board", "Connection ", "`ssh pi@board`")

	_, err = w.Try("", "deploy", "--", "-V")
	rig.WantError(t, err, "is not a host")
	_, err = w.Try("", "deploy", "logs")
	rig.WantError(t, err, "name the board")
	_, err = w.Try("", "deploy", "restore", "", "b.zip")
	rig.WantError(t, err, "give make HOST=")
}

func TestGitIgnoresABackupInTheCheckout(t *testing.T) {
	ignored, err := os.ReadFile(filepath.Join(rig.Root(), ".gitignore"))
	rig.Check(t, err)
	has(t, string(ignored), "\n/peep-*.zip\n")
}

func TestTabOffersBoards(t *testing.T) {
	var out strings.Builder
	rig.Check(t, cmd.Run(t.Context(), []string{"__complete", "deploy", "--board", "re"}, nil, &out, t.Output(), deploy.New()))
	has(t, out.String(), "respeaker-2mic\n")
}

func TestPeepReadsItsSecrets(t *testing.T) {
	server := modeltest.New(t)
	peep := peeptest.New(t, fmt.Sprintf(`model: {url: %q, name: "${A}", key: "${B}"}`, server.URL), deploy.New)
	write(t, peep.Home, "peep.env", "A=file\nnonsense\nB=file\n")
	t.Setenv("A", "environment")
	t.Setenv("B", "")
	os.Unsetenv("B")
	peep.Do("ask", "hello")
	rig.Equal(t, []string{server.Requests()[0].Model, server.Requests()[0].Header.Get("Authorization")}, []string{"environment", "Bearer file"})
}

func TestMakeKeepsItsWordsAsText(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(rig.Root(), "Makefile"))
	rig.Check(t, err)
	dir := t.TempDir()
	write(t, dir, "Makefile", string(makefile))
	write(t, dir, "internal/build.flags", "")
	write(t, dir, "bin/peep", "#!/bin/sh\nprintf '%s|' \"$@\"")
	const odd = "a $(error x) $$b `c` 'd\" #e;,"
	run := func(env string, words ...string) (string, error) {
		c := exec.CommandContext(t.Context(), rig.Program(t, "make", "make"), append(words, "BUILD=true")...)
		c.Dir, c.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOST=this-machine", env}
		out, err := c.CombinedOutput()
		return string(out), err
	}
	for want, words := range map[string][]string{
		"deploy|--source|.|--board=" + odd + "|--dry-run=1|--|" + odd + "|": {"deploy", "HOST=" + odd, "BOARD=" + odd, "DRY=1"},
		"deploy|restore|--|h|" + odd + "|":                                  {"restore", "HOST=h", "FILE=" + odd},
		"deploy|restore|--||b.zip|":                                         {"restore", "FILE=b.zip"},
		"deploy|uninstall|--|":                                              {"uninstall"},
	} {
		out, err := run("PURGE=1", words...)
		rig.Equal(t, out, want)
		rig.Check(t, err)
	}

	out, _ := run("DRY=1", "deploy", "HOST=h")
	rig.Equal(t, out, "deploy|--source|.|--dry-run=1|--|h|")
	out, err = run("A=", "uninstall", "HOST=h", "PURGE=1", "DRY=1")
	has(t, out, "make uninstall has no dry run")
	rig.Equal(t, err != nil && !strings.Contains(out, "--purge"), true)
}
