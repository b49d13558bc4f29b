package deploy

import (
	"cmp"
	"io/fs"
	"os"
	"regexp"

	"example.com/peep/deploy/internal/payload"
	"example.com/peep/internal/remote"
	"example.com/peep/internal/textfile"
)

// variables are the names that a YAML file uses as ${NAME}.
func variables(config payload.Config) (names []string) {
	reference := regexp.MustCompile(`\$?\$\{([A-Za-z_][\w.-]*)\}`)
	for _, s := range config.Settings() {
		for _, found := range reference.FindAllStringSubmatch(s.Value, -1) {
			if found[0][1] != '$' {
				names = append(names, found[1])
			}
		}
	}
	return names
}

// holdBack drops the secrets that only the workstation needs, so that one board gives away no other.
func holdBack(secrets payload.Secrets, home fs.FS) {
	boards, _ := textfile.Read(home, "boards.yaml", 1<<20) // most homes have none
	for _, name := range append(variables(payload.Config(boards)), "PEEP_KEY_PASSWORD", "WIFI_PASSWORD") {
		delete(secrets, name)
	}
}

// addFromEnvironment takes the variables that the config uses, and no others.
func addFromEnvironment(secrets payload.Secrets, config payload.Config) {
	names := variables(config)
	server, keyed := cmp.Or(config.Get("model.url")...), len(config.Get("model.key")) > 0
	if server == "" || !keyed && remote.SameOrigin(server, cmp.Or(os.Getenv(payload.ServerVar), remote.Providers()[0].URL)) {
		names = append(names, payload.ServerVar)
		if !keyed {
			names = append(names, payload.KeyVar)
		}
	}
	for _, name := range names {
		if value, set := os.LookupEnv(name); set {
			secrets[name] = value
		}
	}
}
