package wake

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/peep/internal/safefile"
)

// Default is the wake word of a peep that was told no other.
const Default = "okay_nabu"

// Stop is the word that [Install] also knows, for a peep that is speaking. Its
// model fires too easily to be listened for at other times.
const Stop = "stop"

// The makers publish the same bytes in two places. This release of their
// package is the one whose wheel suits every platform.
const (
	makersURL     = "https://raw.githubusercontent.com/esphome/micro-wake-word-models/05b65922cc433c9df13e98e32a7fe520758c837e/models/v2"
	makersPackage = "pymicro-wakeword==1.0.0"
	// The stop word is in neither.
	stopURL = "https://raw.githubusercontent.com/OHF-Voice/linux-voice-assistant/1543c5df583753ab8e4248fc381d75ebaa940f76/wakewords"
)

const installTimeout = 3 * time.Minute

// Names lists the wake words that [Install] knows, [Default] first.
func Names() []string {
	var names []string
	for _, e := range editions() {
		names = append(names, e.name)
	}
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == Stop })
}

// Install puts NAME.json and NAME.tflite in dir, unless they are there and match
// their pinned SHA-256s, and returns the manifest's path.
//
// If from is empty they come from the makers' repository, or failing that from
// their Python package, by pip. Otherwise from is the base URL of a mirror, a
// folder with the files anywhere below it, or a wheel or zip file.
func Install(ctx context.Context, name, dir, from string) (manifestPath string, err error) {
	if name == Stop {
		return install(ctx, name, dir, from, stopURL)
	}
	return install(ctx, name, dir, from, makersURL)
}

func install(ctx context.Context, name, dir, from, makers string) (string, error) {
	if !slices.Contains(Names(), name) && name != Stop {
		return "", fmt.Errorf("there is no wake word %q to install: choose one of %s", name, strings.Join(Names(), ", "))
	}
	path := filepath.Join(dir, name)
	if installed(name, dir) {
		return path + ".json", nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, installTimeout, fmt.Errorf("it took more than %s", installTimeout))
	defer cancel()
	got, err := obtain(ctx, name, from, makers)
	if err != nil {
		return "", fmt.Errorf("cannot get the wake word %s: %w", name, err)
	}
	// The manifest goes last, so that a new one never lacks its model.
	if err = safefile.Write(path+".tflite", got.model, 0o644); err == nil {
		err = safefile.Write(path+".json", got.manifest, 0o644)
	}
	if err != nil {
		return "", fmt.Errorf("cannot save the wake word %s (%w): check that %s is writable and has room", name, err, dir)
	}
	return path + ".json", nil
}

func installed(name, dir string) bool {
	s := sieve{name: name}
	for _, file := range s.files() {
		if s.addFile(os.DirFS(dir), file) != nil {
			return false
		}
	}
	_, err := s.pair()
	return err == nil
}

func obtain(ctx context.Context, name, from, makers string) (pair, error) {
	switch {
	case strings.Contains(from, "://"):
		got, err := fromServer(ctx, name, from)
		if err != nil {
			err = fmt.Errorf("%w: check the network, and that --from is the URL of a folder with the makers' v2 files", err)
		}
		return got, err
	case from != "":
		got, err := fromDisk(ctx, name, from)
		if err != nil {
			err = fmt.Errorf("%s: %w: give --from a folder or a wheel with the makers' v2 files", from, err)
		}
		return got, err
	}
	got, direct := fromServer(ctx, name, makers)
	if direct == nil || ctx.Err() != nil {
		return got, direct
	}
	if name == Stop {
		return got, fmt.Errorf("%w: check the network, or give --from a folder or a mirror", direct)
	}
	got, err := fromPip(ctx, name)
	if err != nil {
		err = fmt.Errorf("%w, and pip: %w: check the network, or give --from a folder or a mirror", direct, err)
	}
	return got, err
}
