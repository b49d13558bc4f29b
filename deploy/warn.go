package deploy

import (
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"example.com/peep/deploy/internal/payload"
)

// warn speaks of what works on the workstation, and will not on the board.
func (j *job) warn(config payload.Config, secrets payload.Secrets) {
	settings := config.Settings()
	if len(config.Get("model.url")) == 0 {
		settings = append(settings, payload.Setting{Key: payload.ServerVar, Value: secrets[payload.ServerVar]})
	}
	for _, s := range settings {
		value := s.Value
		for name, secret := range secrets {
			value = strings.ReplaceAll(value, "${"+name+"}", secret)
		}
		info, err := os.Stat(value)
		switch {
		case s.Key == "web" || s.Key == "broker" || strings.HasSuffix(s.Key, ".listen"):
			if onLoopback(value) {
				j.say("warning: %s listens on loopback, where no phone can reach it. Take it out, and a board listens on its network.", s.Key)
			}
		case onLoopback(value):
			j.say("warning: %s is on loopback, which to the board is the board itself. If that server runs on this machine, "+
				"have it listen on the network, and give this machine's name or address.", s.Key)
		case strings.HasPrefix(value, "malgo:"):
			j.say("warning: %s is a desktop's sound device. Take it out, or give an alsa: one.", s.Key)
		case filepath.IsAbs(value) && err == nil && info.Mode().IsRegular() && !strings.HasPrefix(s.Key, "mcp."):
			j.say("warning: %s is a file of this machine. Move it into %s, and name it relative to that.", s.Key, j.prog.Home)
		}
	}
}

func onLoopback(address string) bool {
	if !strings.Contains(address, "://") {
		if !strings.Contains(address, ":") {
			return false
		}
		address = "//" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}
