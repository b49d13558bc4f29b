package install

import (
	"os"
	"path"
	"regexp"
	"strings"

	"example.com/peep/internal/board"
)

const (
	blockStart = "# peep deploy: start\n[all]\n"
	blockEnd   = "# peep deploy: end\n"
)

// WithBootLines gives config.txt a block of peep's own, with those of the lines
// that the rest lacks on that model of Pi. With no lines, the block goes.
func WithBootLines(text, model string, lines []string) string {
	old := regexp.MustCompile(`(?ms)^# peep deploy: start\r?$.*?^# peep deploy: end\r?$\n?`).FindString(text)
	rest, block := strings.Replace(text, old, "", 1), ""
	if missing := board.Lacking(rest, model, lines); len(missing) > 0 {
		block = blockStart + strings.Join(missing, "\n") + "\n" + blockEnd
	}
	switch {
	case block == strings.ReplaceAll(old, "\r", "") && len(board.Lacking(text, model, lines)) == 0:
		return text
	case old != "" && !strings.HasSuffix(text, old): // what follows counts on the block's [all]
		rest = strings.Replace(text, old, "[all]\n", 1)
	}
	if block != "" && rest != "" && !strings.HasSuffix(rest, "\n") {
		rest += "\n"
	}
	return rest + block
}

func (s *System) putBootLines(lines []string) error {
	this := board.Board{Files: os.DirFS(s.Root)}
	_, file := this.Lacks()
	if file == "" {
		if len(lines) > 0 {
			s.say("warning: this is no Raspberry Pi, for it has no config.txt: set up its equivalent of %s", strings.Join(lines, ", "))
		}
		return nil
	}
	old, err := os.ReadFile(s.path(file))
	if err != nil {
		return err
	}
	for _, name := range Overlays(lines) {
		if overlay := path.Join(path.Dir(file), "overlays", name+".dtbo"); !s.has(overlay) {
			s.say("warning: %s", LacksOverlay(name, overlay))
		}
	}
	text := WithBootLines(string(old), this.Model(), lines)
	if text == string(old) {
		return nil
	}
	if err := s.put(file, []byte(text), 0o644); err != nil {
		return err
	}
	if missing := board.Lacking(string(old), this.Model(), lines); len(missing) > 0 {
		s.say("    with %s", strings.Join(missing, ", "))
	}
	if s.dryRun {
		return nil
	}
	return os.WriteFile(s.path(Reboot), nil, 0o644)
}

// Overlays names those that lines of config.txt load.
func Overlays(lines []string) (names []string) {
	for _, line := range lines {
		if overlay, ok := strings.CutPrefix(line, "dtoverlay="); ok {
			name, _, _ := strings.Cut(overlay, ",")
			names = append(names, name)
		}
	}
	return names
}

// LacksOverlay tells the user how to get an overlay to that path.
func LacksOverlay(name, to string) string {
	return "the system lacks the overlay " + name + ". On the board, run this and reboot:\n    " + overlayStep(name, to)
}

func overlayStep(name, to string) string {
	switch name {
	case "respeaker-2mic-v2_0":
		built := "overlays/rpi/" + name + "-overlay.dtbo"
		return "git clone https://github.com/Seeed-Studio/seeed-linux-dtoverlays && cd seeed-linux-dtoverlays && make " + built +
			" && sudo cp " + built + " " + to
	case "whisplay-soundcard":
		return "git clone --depth 1 https://github.com/PiSugar/Whisplay && cd Whisplay && sudo bash install_driver.sh"
	}
	return "sudo curl -fL -o " + to + " https://github.com/raspberrypi/firmware/raw/stable/boot/overlays/" + name + ".dtbo"
}
