package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/peep/deploy/internal/payload"
	"example.com/peep/internal/audio/wake"
	"example.com/peep/internal/board/profile"
	"example.com/peep/internal/layer"
	"example.com/peep/internal/textfile"
)

// brought are what makes a peep the user's own. What it has learned stays where it is.
var brought = []string{"AGENTS.md", "SOUL.md", "USER.md", "IDENTITY.md", "TOOLS.md", "CHILD.md", "HEARTBEAT.md", "skills", "wake", "update.pub"}

// gather collects the workstation's files for a board. Only a fresh board must have a config and a wake word.
func (j *job) gather(ctx context.Context, fresh bool) (*payload.Payload, error) {
	p := &payload.Payload{Options: j.flags.Options, Home: payload.Files{}}
	if p.Board != "" {
		chosen, err := profile.Find(p.Board)
		if err != nil {
			return nil, err
		}
		p.Board = chosen.Name
	}
	config, err := j.config(fresh)
	if err != nil {
		return nil, err
	}
	j.fetchWakeWords(ctx, config, fresh)
	home := os.DirFS(j.prog.Home)
	for _, name := range slices.Concat(brought, namedFiles(config, home)) {
		if err := bring(p.Home, home, name); err != nil {
			return nil, fmt.Errorf("in %s: %w", j.prog.Home, err)
		}
		if p.Home.Has(name) {
			continue
		}
		if err := textfile.Misnamed(filepath.Join(j.prog.Home, name)); err != nil {
			j.say("warning: %v", err)
		}
	}
	secrets, err := readSecrets(j.prog.Home)
	if err != nil {
		return nil, err
	}
	holdBack(secrets, home) // those that the config uses come back from the environment
	if config != nil {
		p.Home[payload.ConfigFile] = config
		addFromEnvironment(secrets, config)
		j.warn(config, secrets)
	}
	if len(secrets) > 0 {
		p.Home[payload.SecretsFile] = secrets.Append(nil)
		j.say("Secrets for the board: %s", strings.Join(secrets.Names(), ", "))
	}
	for _, name := range p.Replace {
		if !p.Home.Has(name) {
			return nil, fmt.Errorf("there is no %.60q in %s to replace the board's with: name one such as peep.yaml, SOUL.md or skills", name, j.prog.Home)
		}
	}
	return p, nil
}

// bring adds a file or folder, if it is there. A soul.md goes as SOUL.md, since a board may have that.
func bring(files payload.Files, home fs.FS, name string) error {
	if _, err := fs.Stat(home, name); !errors.Is(err, fs.ErrNotExist) {
		return files.Add(home, name)
	}
	spelt, _, err := layer.Find(home, name)
	if err != nil || filepath.Ext(name) != ".md" {
		return nil //nolint:nilerr // it is not there
	}
	err = files.Add(home, spelt)
	files[name] = files[spelt]
	delete(files, spelt)
	return err
}

// config is nil if there is none.
func (j *job) config(fresh bool) (payload.Config, error) {
	named := j.cmd.Flag("config").Value.String()
	file := cmp.Or(named, filepath.Join(j.prog.Home, payload.ConfigFile))
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) && named == "" {
		if !fresh {
			return nil, nil
		} else if j.flags.DryRun {
			j.say("There is no %s, so `peep init` would run first.", file)
			return nil, nil
		}
		j.say("There is no %s yet. Answer for the board: to it, localhost is not this machine.", file)
		_ = j.prog.Init.Flags().Set("wake-from", j.flags.wakeFrom) // a build with no voice lacks it
		if err := j.prog.Init.RunE(j.cmd, nil); err != nil {
			return nil, err
		}
	}
	files := payload.Files{}
	if err := files.Add(os.DirFS(filepath.Dir(file)), filepath.Base(file)); err != nil {
		return nil, fmt.Errorf("the config cannot be read: %w", err)
	}
	return files[filepath.Base(file)], nil
}

// fetchWakeWords gets those that the config counts on. Without them a button still works.
func (j *job) fetchWakeWords(ctx context.Context, config payload.Config, fresh bool) {
	dir, words := filepath.Join(j.prog.Home, "wake"), config.Get("voice.wake")
	have := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name+".json"))
		return err == nil
	}
	deaf := strings.EqualFold(cmp.Or(config.Get("voice.mic")...), "off")
	if len(words) == 0 && fresh && !deaf && !slices.ContainsFunc(wake.Names(), have) {
		words = []string{wake.Default}
	}
	for _, word := range words {
		name := strings.Join(strings.Fields(strings.ToLower(word)), "_")
		if have(name) || !slices.Contains(wake.Names(), name) {
			continue
		} else if j.flags.DryRun {
			j.say("The wake word %s would be fetched.", name)
			continue
		}
		j.say("Fetching the wake word %s ...", name)
		if _, err := wake.Install(ctx, name, dir, j.flags.wakeFrom); err != nil {
			j.say("warning: %v. Run `peep wake get %s`, and deploy again.", err, name)
		}
	}
}

// namedFiles are the certificates and wake models that the config names within the home folder.
func namedFiles(config payload.Config, home fs.FS) (names []string) {
	for _, s := range config.Settings() {
		name := path.Clean(s.Value)
		if info, err := fs.Stat(home, name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		names = append(names, name)
		if s.Key == "voice.wake" {
			models, _ := fs.Glob(home, path.Join(path.Dir(name), "*.tflite"))
			names = append(names, models...)
		}
	}
	return names
}
