package card

import (
	"testing"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfATextFile(t *testing.T) {
	rig.Edge(t, maxText, func(n int) error {
		_, err := open(folder(bootfs(t, with(stock(), files{userFile: rig.Padded("#cloud-config\n", n)}))), "bootfs")
		return err
	}, "user-data is over 1 MiB")
}
