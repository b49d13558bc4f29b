package deploy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"example.com/peep/deploy/internal/install"
	"example.com/peep/deploy/internal/payload"
	"example.com/peep/internal/console"
)

// edit is `peep deploy config`. An edit that cannot be applied is kept.
func (j *job) edit(ctx context.Context, _ string) error {
	var reply bytes.Buffer
	if err := j.asRoot(ctx, "config", nil, &reply); err != nil {
		return err
	}
	var old []byte
	lines := bytes.Split(bytes.TrimSpace(reply.Bytes()), []byte("\n")) // a login script may print some first
	if err := json.Unmarshal(lines[len(lines)-1], &old); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "peep-config-")
	if err != nil {
		return err
	}
	file := filepath.Join(dir, payload.ConfigFile)
	if err := os.WriteFile(file, old, 0o600); err != nil {
		return err
	}
	for {
		err := j.editOnce(ctx, file, old)
		if err == nil {
			return os.RemoveAll(dir)
		}
		if !strings.Contains(err.Error(), install.Invalid) || !console.IsTerminal(j.cmd.InOrStdin()) ||
			!j.agree(console.Printable(err.Error())+"\nEdit it again?") {
			return fmt.Errorf("%w: your edit is in %s", err, file)
		}
	}
}

func (j *job) editOnce(ctx context.Context, file string, old []byte) error {
	// An editor may be named with its flags. Ctrl-C is the editor's own key, so ctx does not end it.
	name := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	editor := exec.Command("sh", "-c", name+` "$1"`, "sh", file)
	editor.Stdout, editor.Stderr = j.out, j.cmd.ErrOrStderr()
	if console.IsTerminal(j.cmd.InOrStdin()) {
		editor.Stdin = j.cmd.InOrStdin()
	}
	if err := editor.Run(); err != nil {
		return fmt.Errorf("the editor %q failed (%w): name another in $EDITOR", name, err)
	}
	edited := payload.Files{}
	err := edited.Add(os.DirFS(filepath.Dir(file)), payload.ConfigFile)
	config := edited[payload.ConfigFile]
	if err != nil {
		return err
	} else if bytes.Equal(config, old) {
		j.say("The config is unchanged.")
		return nil
	}
	secrets, before := payload.Secrets{}, payload.Secrets{}
	addFromEnvironment(secrets, config)
	j.warn(config, secrets)
	addFromEnvironment(before, old)
	for name := range before { // the board has its own
		delete(secrets, name)
	}
	err = j.apply(ctx, install.Installer, &payload.Payload{
		Options: payload.Options{Replace: []string{payload.ConfigFile}, Edited: install.Checksum(old)},
		Home:    payload.Files{payload.ConfigFile: config, payload.SecretsFile: secrets.Append(nil)},
	})
	if err != nil {
		return err
	}
	j.say("peep is running with the new config.")
	return j.offerReboot(ctx)
}
