package repo

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"example.com/peep/internal/rig"
)

func TestTheLimitOfADownload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pack := filepath.Join(t.TempDir(), "pack")
		rig.Check(t, os.WriteFile(pack, nil, 0o600))
		rig.Edge(t, maxDownload, func(n int) error {
			rig.Check(t, os.Truncate(pack, int64(n)))
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			go watchSize(ctx, pack, cancel)
			time.Sleep(time.Second)
			return context.Cause(ctx)
		}, "larger than 256 MiB", "--path")
	})
}
