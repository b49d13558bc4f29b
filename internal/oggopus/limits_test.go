package oggopus

import (
	"fmt"
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfLength(t *testing.T) {
	rig.Edge(t, 1, func(seconds int) error {
		_, file := encode(t, fmt.Sprint("trim 0 ", seconds), "--bitrate 16")
		_, err := Decode(file, time.Second)
		return err
	}, "longer than 1 s")
}
