package update

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/internal/rig/mqtttest"
)

func TestBoardsUpdateInTurnAndStopAtARollback(t *testing.T) {
	t.Parallel()
	o, house := newOwner(t), mqtttest.Start(t)
	den := o.install("name: den\nbroker: 127.0.0.1:" + rig.FreePort(t)).start()
	hall, attic := o.install(owned("hall", house)).start(), o.install(owned("attic", house)).start()
	house.Subscribe("peep/hall/status").Until("online")
	var paired struct{ URL, Password string }
	rig.Check(t, json.Unmarshal([]byte(den.do("pair", "--json", "desk")), &paired))
	write(t, filepath.Join(o.home, fleetName), fmt.Sprintf(
		"url: %s\npeer: ada\nboards:\n- {name: den, url: %q, username: desk, password: %q}\n- hall\n- attic\n", house.Addr, paired.URL, paired.Password))

	crashesInTheHall := append(fmt.Appendf(nil, "#!/bin/sh\n[ $PEEP_HOME = %s ] && exit 1\n", hall.home), build(3, "")...)
	out, err := o.peep("", "update", "all", o.bundle(3, crashesInTheHall))
	rig.WantError(t, err, "hall: v3 was rolled back, and v2 runs again")
	rig.Equal(t, out, "den: runs v2, and takes v3\nden: runs v3\nhall: runs v2, and takes v3\nattic: left as it is\n")
	rig.Equal(t, []string{den.do("update"), attic.do("update")}, []string{"runs v3; can go back to v2", "runs v2"})

	out, err = o.peep("", "update", "all", serve(t, o.bundle(3, crashesInTheHall)), "Den")
	rig.Check(t, err)
	rig.Equal(t, out, "den: runs v3\n")
}

func TestAListOfBoardsThatCannotBeUsed(t *testing.T) {
	o := newOwner(t)
	for list, want := range map[string]string{
		"":                                   "lists no boards",
		"boards: [den]":                      "a username or peer",
		"peer: ada\nboards: [den]":           "not a broker's address",
		"peer: ada\nbords: [den]":            `nearest known key is "boards"`,
		"peer: ada\nboards: [a/#]":           "no / + or #",
		"peer: a\nurl: a:b@c\nboards: [den]": "with the login in username and password",
		"peer: ada\nurl: 127.0.0.1:" + rig.FreePort(t) + "\nboards: [den]": "connection refused",
	} {
		write(t, filepath.Join(o.home, fleetName), list)
		_, err := o.peep("", "update", "all", ".")
		rig.WantError(t, err, want)
	}
}
