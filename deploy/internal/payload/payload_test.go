package payload

import (
	"bytes"
	"testing"
	"testing/fstest"

	"example.com/peep/internal/rig"
)

func TestAPayloadTravelsAsAnArchive(t *testing.T) {
	p := &Payload{Options{Board: "usb", DryRun: true}, Files{}}
	home := fstest.MapFS{"skills/a/SKILL.md": {Data: []byte("a")}, "skills/a/.git/HEAD": {}, "skills/.DS_Store": {}, "big": {Data: make([]byte, maxSize)}}
	rig.Check(t, p.Home.Add(home, "skills"))
	rig.Equal(t, p.Home, Files{"skills/a/SKILL.md": []byte("a")})
	rig.WantError(t, p.Home.Add(home, "big"), "big", "32 MiB")

	archive := p.Zip()
	got, err := Unzip(bytes.NewReader(archive))
	rig.Check(t, err)
	rig.Equal(t, got, p)
	_, err = Unzip(bytes.NewReader(archive[:len(archive)-30]))
	rig.WantError(t, err, "cut short")
}

func TestSecretsAsPeopleWriteThem(t *testing.T) {
	got, err := ParseSecrets([]byte("\ufeff# keys\r\nexport A=a#1 # note\r\n\r\n B = 'b \\n \"' \r\nC=\"c\\n\" # note\r\nD=\r\nhunter2\r\nE=\"open\r\nF=x=y z"))
	rig.WantError(t, err, "peep.env: line 7 is not NAME=value")
	rig.Equal(t, got, Secrets{"A": "a#1", "B": `b \n "`, "C": "c\n", "D": "", "F": "x=y z"})

	odd := Secrets{"A": "\"'\\$x #\n\xff é", "B": ""}
	got, err = ParseSecrets(odd.Append([]byte("export A=old\n# kept")))
	rig.Check(t, err)
	rig.Equal(t, got, odd)
}

func TestABlankLineWithATabHidesNoSetting(t *testing.T) {
	rig.Equal(t, Config("name: a\r\n\t\r\nboard: usb\r\n").Get("name", "board"), []string{"a", "usb"})
}

func TestNamingABoard(t *testing.T) {
	for config, want := range map[string]string{
		"":                                   "board: usb\n",
		"# only this":                        "# only this\nboard: usb\n",
		"\ufeffname: a\r\n\r\nroom: b":       "name: a\n\nroom: b\nboard: usb\n",
		"Board:   USB":                       "Board:   USB",
		"board: off # for now\nname: a":      "board: usb # for now\nname: a\n",
		"board:\nname: a":                    "board: usb\nname: a\n",
		"board:\n  gain: 3":                  "board:\n  gain: 3\n  profile: usb\n",
		"board: {profile: whisplay, use: a}": "board: {profile: usb, use: a}\n",
		"{name: a}":                          "{name: a, board: usb}\n",
		"  name: a":                          "name: a\nboard: usb\n",
		"---\nname: a\n...\n":                "name: a\nboard: usb\n",
	} {
		rig.Equal(t, string(Config(config).WithBoard("usb")), want)
	}
}

func TestBootLinesAreTheProfilesUnlessTheConfigHasItsOwn(t *testing.T) {
	for config, want := range map[string][]string{
		"board: AIY-Voice": {"dtoverlay=googlevoicehat-soundcard"}, "board: off": nil, "a: &a [*a]": nil,
		"board: {profile: aiy-voice, boot: [a=1, b=2]}": {"a=1", "b=2"},
	} {
		got, err := Config(config).BootLines()
		rig.Check(t, err)
		rig.Equal(t, got, want)
	}
}
