package board

import (
	"io/fs"
	"slices"
	"strings"
)

// Model is the board's own name, such as "Raspberry Pi 4 Model B Rev 1.4", or "".
func (b *Board) Model() string {
	name, _ := fs.ReadFile(b.Files, "proc/device-tree/model")
	return strings.Trim(string(name), "\x00\n")
}

// Lacks gives those of the lines that config.txt does not have in force, and its
// path. With no such file, as on any board but a Pi, the path is empty.
func (b *Board) Lacks(lines ...string) (missing []string, path string) {
	for _, name := range []string{"boot/firmware/config.txt", "boot/config.txt"} {
		text, err := fs.ReadFile(b.Files, name)
		if err != nil {
			continue
		}
		return Lacking(string(text), b.Model(), lines), "/" + name
	}
	return nil, ""
}

// Lacking gives those of the lines that the text of a config.txt does not have in force on that model.
func Lacking(text, model string, lines []string) []string {
	have := inForce(text, model)
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		for key, value := range inForce(line, "") {
			if have[key] != value {
				return false
			}
		}
		return true
	})
}

// inForce reads config.txt into settings, of which the last stands.
func inForce(text, model string) map[string]string {
	settings := map[string]string{}
	var otherModel, off bool // filters of different kinds add up, until [all]
	for line := range strings.Lines(strings.ToLower(strings.TrimPrefix(text, "\ufeff"))) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		switch names, byModel := modelFilters[line]; {
		case byModel:
			otherModel = !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(model, name) })
		case line == "[all]":
			otherModel, off = false, false
		case line == "[none]", line == "[tryboot]":
			off = true
		case strings.HasPrefix(line, "["): // by a monitor, a pin or a serial number, which may be this one's
		case !otherModel && !off:
			set(settings, line)
		}
	}
	return settings
}

// modelFilters has, for each, what stands in the names of its models.
var modelFilters = map[string][]string{
	"[pi0]": {"Pi Zero"}, "[pi0w]": {"Pi Zero W", "Pi Zero 2"}, "[pi02]": {"Pi Zero 2"},
	"[pi1]": {"Pi Model", "Module Rev"}, "[cm1]": {"Module Rev"},
	"[pi2]": {"Pi 2"},
	"[pi3]": {"Pi 3", "Module 3"}, "[pi3+]": {"Pi 3 Model A Plus", "Pi 3 Model B Plus"}, "[cm3]": {"Module 3 Rev"}, "[cm3+]": {"Module 3 Plus"},
	"[pi4]": {"Pi 4", "Module 4"}, "[pi400]": {"Pi 400"}, "[cm4]": {"Module 4 "}, "[cm4s]": {"Module 4S"},
	"[pi5]": {"Pi 5", "Module 5"}, "[pi500]": {"Pi 500"}, "[cm5]": {"Module 5"},
}

// set takes in one line. An overlay is a setting too, whatever its parameters.
func set(settings map[string]string, line string) {
	switch key, value, _ := strings.Cut(line, "="); key {
	case "dtparam":
		for param := range strings.SplitSeq(value, ",") {
			name, to, given := strings.Cut(param, "=")
			if !given || slices.Contains([]string{"true", "yes", "1"}, to) {
				to = "on"
			}
			settings["dtparam "+name] = to
		}
	case "dtoverlay":
		name, _, _ := strings.Cut(strings.ReplaceAll(value, ":", ","), ",")
		settings["dtoverlay "+strings.TrimSuffix(name, "-overlay")] = "on"
	case "gpio":
		pins, to, _ := strings.Cut(value, "=")
		settings["gpio "+pins] = to
	default:
		settings[key] = value
	}
}
