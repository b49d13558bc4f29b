package plugin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/peep/internal/lazy"
)

// modulePath is on no proxy, so a module that needs it must name a folder.
const modulePath = "example.com/peep"

var moduleLine = lazy.Regexp(`(?m)^module example\.com/peep\r?$`)

// findCheckout gives the absolute path of source or, with none, of the
// checkout that the user is in or that `make build` put this binary in.
func findCheckout(source string) (string, error) {
	if source != "" {
		if !isCheckout(source) {
			return "", fmt.Errorf("%s is no checkout of peep: give --source the folder that has peep's go.mod", source)
		}
		return filepath.Abs(source)
	}
	here, _ := os.Getwd() // an empty path leads nowhere
	binary, _ := os.Executable()
	binary, _ = filepath.EvalSymlinks(binary)
	for _, dir := range []string{here, binary} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if isCheckout(dir) {
				return dir, nil
			}
		}
	}
	return "", errors.New("a plugin is built with peep's source, and none was found: name your checkout with --source FOLDER")
}

func isCheckout(dir string) bool {
	mod, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // without one, it is not
	return moduleLine().Match(mod)
}
