// Package wake hears wake words, by running microWakeWord's models as they are
// published.
//
// [Install] fetches a model and [Load] reads it. A [Model] never changes and may
// be shared. A [Detector] listens to one stream for any number of models, and
// belongs to one goroutine. It keeps none of the samples that it is fed.
package wake

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/peep/internal/audio/wake/internal/frontend"
	"example.com/peep/internal/audio/wake/internal/tflite"
	"example.com/peep/internal/textfile"
)

const (
	maxManifest = 64 << 10
	maxModel    = 1 << 20 // the published ones have 34 to 81 KB
	maxWindow   = 100
	maxStride   = 16
	maxFeature  = 1023 // every model's input is saturated well below this
)

// Model is the network for one wake word, with the settings from its manifest.
type Model struct {
	name, phrase string
	cutoff       float64
	window       int
	program      *tflite.Program
	quantized    [maxFeature + 1]byte // the input for each value of a feature
}

// Name is the manifest's file name without its extension, such as "okay_nabu".
func (m *Model) Name() string { return m.name }

// Phrase is what a person says, such as "Okay Nabu".
func (m *Model) Phrase() string { return m.phrase }

// Load reads a microWakeWord v2 manifest and the .tflite file that it names.
// If either is absent, the error matches [fs.ErrNotExist].
func Load(manifestPath string) (*Model, error) {
	manifest, err := readManifest(manifestPath)
	if err != nil {
		return nil, fmt.Errorf("wake manifest %s: %w", manifestPath, err)
	}
	path := manifest.Model
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(manifestPath), path)
	}
	program, err := readProgram(path)
	if err != nil {
		return nil, fmt.Errorf("wake model %s: %w", path, err)
	}
	name := strings.TrimSuffix(filepath.Base(manifestPath), filepath.Ext(manifestPath))
	m := &Model{
		name: name, phrase: cmp.Or(strings.TrimSpace(manifest.WakeWord), name),
		cutoff: manifest.Micro.Cutoff, window: manifest.Micro.Window, program: program,
	}
	for v := range m.quantized {
		m.quantized[v] = program.Quantize(float64(v) / frontend.Unit)
	}
	return m, nil
}

type manifest struct {
	Type     string `json:"type"`
	Version  int    `json:"version"`
	WakeWord string `json:"wake_word"`
	Model    string `json:"model"`
	Micro    struct {
		Cutoff float64 `json:"probability_cutoff"`
		Window int     `json:"sliding_window_size"`
		Step   int     `json:"feature_step_size"`
	} `json:"micro"`
}

const (
	fixInstall = "install it with `peep wake get NAME`, or check the path"
	fixVersion = "use a microWakeWord v2 model, such as one from `peep wake get`"
)

func readManifest(path string) (m manifest, err error) {
	if strings.EqualFold(filepath.Ext(path), ".tflite") {
		return m, errors.New("this is the model itself: name the .json file that comes with it")
	}
	data, err := readFile(path, maxManifest)
	if err != nil {
		return m, err
	}
	err = json.NewDecoder(textfile.Reader(bytes.NewReader(data))).Decode(&m)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return m, fmt.Errorf("%s cannot be a %s: correct it, or download the file again", wrong.Field, wrong.Value)
	}
	if err != nil {
		return m, fmt.Errorf("it is not a JSON manifest (%w): correct it, or download the file again", err)
	}
	return m, m.check()
}

func (m manifest) check() error {
	switch {
	case !strings.EqualFold(m.Type, "micro"):
		return fmt.Errorf(`its type is %q, not "micro": %s`, m.Type, fixVersion)
	case m.Version != 2:
		return fmt.Errorf("it has version %d, not 2: %s", m.Version, fixVersion)
	case m.Micro.Step != 10:
		return fmt.Errorf("micro.feature_step_size is %d ms, not 10: %s", m.Micro.Step, fixVersion)
	case m.Micro.Cutoff <= 0 || m.Micro.Cutoff >= 1:
		return fmt.Errorf("micro.probability_cutoff is %g: set it above 0 and below 1", m.Micro.Cutoff)
	case m.Micro.Window < 1 || m.Micro.Window > maxWindow:
		return fmt.Errorf("micro.sliding_window_size is %d: set it from 1 to %d", m.Micro.Window, maxWindow)
	case m.Model == "" || strings.Contains(m.Model, "://") || strings.ContainsAny(m.Model, "\r\n"):
		return errors.New(`"model" names no file: put the .tflite file beside the manifest and give its name`)
	}
	return nil
}

func readProgram(path string) (*tflite.Program, error) {
	data, err := readFile(path, maxModel)
	if err != nil {
		return nil, err
	}
	p, err := tflite.Compile(data)
	switch {
	case errors.Is(err, tflite.ErrDamaged):
		return nil, fmt.Errorf("%w: download it again, as with `peep wake get NAME`", err)
	case err != nil:
		return nil, fmt.Errorf("%w: %s", err, fixVersion)
	case p.Columns != frontend.Bands || p.Rows > maxStride:
		return nil, fmt.Errorf("it takes %d frames of %d features, not up to %d of %d: %s", p.Rows, p.Columns, maxStride, frontend.Bands, fixVersion)
	}
	return p, nil
}

// readFile leaves the path out of its errors, since the caller names it.
func readFile(path string, limit int64) (data []byte, err error) {
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		data, err = readAll(f, limit)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%w: %s", failed.Err, fixInstall)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, fixVersion)
	}
	return data, nil
}

func readAll(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it is above the limit of %d KiB", limit>>10)
	}
	return data, err
}
