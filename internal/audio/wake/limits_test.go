package wake

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"example.com/peep/internal/rig"
)

func TestLimitsAtTheirEdges(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hi.json")
	read := func(window, size int) error {
		const form = `{"type":"micro","version":2,"model":"m","micro":{"probability_cutoff":0.9,"sliding_window_size":%d,"feature_step_size":10}}`
		rig.Check(t, os.WriteFile(path, []byte(rig.Padded(fmt.Sprintf(form, window), size)), 0o600))
		_, err := readManifest(path)
		return err
	}
	rig.Edge(t, maxManifest, func(n int) error { return read(5, n) }, "limit of 64 KiB")
	rig.Edge(t, maxWindow, func(n int) error { return read(n, 200) }, "from 1 to 100")

	model := string(published(t, "okay_nabu.tflite"))
	rig.Edge(t, maxModel, func(n int) error {
		rig.Check(t, os.WriteFile(path, []byte(rig.Padded(model, n)), 0o600))
		_, err := readProgram(path)
		return err
	}, "limit of 1024 KiB")
}

func TestLimitsOfASource(t *testing.T) {
	files := fstest.MapFS{"okay_nabu.json": {Data: published(t, "okay_nabu.json")}, "okay_nabu.tflite": {Data: published(t, "okay_nabu.tflite")}}
	among := func(n int) error {
		_, err := search(t.Context(), "okay_nabu", rig.Crowded(files, n-len(files), "a"))
		return err
	}
	rig.Check(t, among(maxEntries))
	rig.WantError(t, among(maxEntries+1), "more than 200000 entries")

	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	rig.Check(t, w.AddFS(files))
	rig.Check(t, w.Close())
	rig.Edge(t, maxArchive, func(n int) error {
		file, err := os.CreateTemp(t.TempDir(), "")
		rig.Check(t, err)
		defer file.Close()
		_, err = file.WriteAt(archive.Bytes(), int64(n-archive.Len())) // behind a hole, which a zip may have
		rig.Check(t, err)
		_, err = fromDisk(t.Context(), "okay_nabu", file.Name())
		return err
	}, "up to 64 MiB")
}
