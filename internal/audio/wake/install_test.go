package wake

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/peep/internal/rig"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// offline keeps pip to one folder of wheels.
func offline(t *testing.T, wheels string) {
	t.Helper()
	t.Setenv("PIP_CONFIG_FILE", os.DevNull)
	t.Setenv("PIP_NO_INDEX", "1")
	t.Setenv("PIP_FIND_LINKS", wheels)
}

func needPip(t *testing.T) {
	t.Helper()
	if exec.Command(rig.Program(t, "python3", "python3"), "-m", "pip", "--version").Run() != nil {
		rig.Missing(t, "pip", "apt-get install python3-pip")
	}
}

// wheel builds one like the makers', alone in a folder.
func wheel(t *testing.T) string {
	t.Helper()
	const release = "pymicro_wakeword-1.0.0"
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	err := w.AddFS(os.DirFS(folder(t, map[string][]byte{
		release + ".dist-info/METADATA":        []byte("Metadata-Version: 2.1\nName: pymicro-wakeword\nVersion: 1.0.0\n"),
		release + ".dist-info/WHEEL":           []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
		"pymicro_wakeword/models/alexa.json":   published(t, "alexa.json"),
		"pymicro_wakeword/models/alexa.tflite": published(t, "alexa.tflite"),
	})))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	const name = release + "-py3-none-any.whl"
	return filepath.Join(folder(t, map[string][]byte{name: data.Bytes()}), name)
}

// wantInstalled installs into a new folder, and compares that with the published files.
func wantInstalled(t *testing.T, want, from, makers string) string {
	t.Helper()
	name, dir := filepath.Base(want), filepath.Join(t.TempDir(), "wake")
	path, err := install(t.Context(), name, dir, from, makers)
	if err != nil || path != filepath.Join(dir, name+".json") {
		t.Fatalf("%s from %q: %q, %v", name, from, path, err)
	}
	for _, ext := range []string{".json", ".tflite"} {
		if got, err := os.ReadFile(filepath.Join(dir, name+ext)); !bytes.Equal(got, published(t, want+ext)) {
			t.Errorf("%s%s is not the published file (%v)", want, ext, err)
		}
	}
	return dir
}

func TestInstallFromTheMakersOnce(t *testing.T) {
	offline(t, t.TempDir())
	var requests atomic.Int32
	files := http.FileServer(http.Dir(rig.Data(t, "wake/models")))
	makers := serve(t, func(w http.ResponseWriter, r *http.Request) { requests.Add(1); files.ServeHTTP(w, r) })
	for _, name := range Names() {
		dir := wantInstalled(t, name, "", makers)
		requests.Store(0)
		if _, err := install(t.Context(), name, dir, "", makers); err != nil || requests.Load() != 0 {
			t.Errorf("%s again: %d requests, %v", name, requests.Load(), err)
		}
		if err := os.Truncate(filepath.Join(dir, name+".tflite"), 1000); err != nil {
			t.Fatal(err)
		}
		path, err := install(t.Context(), name, dir, "", makers)
		if _, loaded := Load(path); err != nil || loaded != nil {
			t.Errorf("%s was not repaired: %v, %v", name, err, loaded)
		}
	}
}

func TestInstallFallsBackToPip(t *testing.T) {
	needPip(t)
	dead := "http://127.0.0.1:" + rig.FreePort(t)
	offline(t, filepath.Dir(wheel(t)))
	wantInstalled(t, "alexa", "", dead)

	offline(t, t.TempDir())
	_, err := install(t.Context(), "alexa", t.TempDir(), "", dead)
	wantLine(t, err, "connection refused", "pip: ", "pymicro-wakeword", "--from")

	t.Setenv("PATH", t.TempDir())
	_, err = install(t.Context(), "alexa", t.TempDir(), "", dead)
	wantLine(t, err, "python3", "--from")
}

func TestInstallFrom(t *testing.T) {
	mirror := serve(t, http.FileServer(http.Dir(rig.Data(t, "wake"))).ServeHTTP)
	wantInstalled(t, "alexa", mirror+"/models", "")
	wantInstalled(t, "alexa", mirror+"/models/", "")
	wantInstalled(t, "alexa", wheel(t), "")
	wantInstalled(t, "okay_nabu", rig.Data(t, "wake/models"), "") // which holds both editions
	wantInstalled(t, "multilingual/okay_nabu", rig.Data(t, "wake/models/multilingual"), "")
	wantInstalled(t, "alexa", folder(t, map[string][]byte{
		"models/alexa.json":      []byte(`{"version": 1}`),
		"models/alexa.tflite":    []byte("older"),
		"models/v2/alexa.json":   published(t, "alexa.json"),
		"models/v2/alexa.tflite": published(t, "alexa.tflite"),
	}), "")
}

func TestFailedInstallsWriteNothing(t *testing.T) {
	manifest := published(t, "okay_nabu.json")
	mixed := folder(t, map[string][]byte{"okay_nabu.json": manifest, "okay_nabu.tflite": published(t, "multilingual/okay_nabu.tflite")})
	sending := func(data []byte) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) })
	}
	for _, c := range []struct{ from, want string }{
		{mixed, "do not match the pinned SHA-256"},
		{t.TempDir(), "lacks okay_nabu.json or okay_nabu.tflite"},
		{filepath.Join(mixed, "absent"), "no such file"},
		{filepath.Join(mixed, "okay_nabu.json"), "not a valid zip file"},
		{sending([]byte("<html>Sign in to this network")), "do not match the pinned SHA-256"},
		{sending(make([]byte, maxModel+1)), "above the limit"},
		{strings.Replace(serve(t, http.NotFound), "//", "//me:secret@", 1) + "/secret?key=secret", "HTTP 404"},
		{"ftp://127.0.0.1/secret", "not an http or https URL"},
	} {
		dir := filepath.Join(t.TempDir(), "wake")
		_, err := install(t.Context(), Default, dir, c.from, "")
		wantLine(t, err, c.want, "--from")
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error gives away a secret: %v", err)
		}
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s left %s behind", c.from, dir)
		}
	}
	_, err := install(t.Context(), "../siri", t.TempDir(), mixed, "")
	wantLine(t, err, "okay_nabu, hey_jarvis, alexa, hey_mycroft")
}

func TestInstallStopsWithItsContext(t *testing.T) {
	offline(t, t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	if _, err := install(ctx, Default, t.TempDir(), "", silent); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
