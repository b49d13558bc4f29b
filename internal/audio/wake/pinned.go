package wake

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// edition is the SHA-256s of a manifest and of the model that goes with it.
type edition struct{ name, manifest, model string }

// editions lists what may be installed, the preferred one of a name first.
func editions() []edition {
	return []edition{
		{"okay_nabu", "6dd65604f70fe5ea9d1af73a7bf239529d1fbabc363807f45d2b22ce464ddbed", "0689abe1912a95a3318a0d8cb2e67bad0cbcfe3e24dd6e050c75debddfb6f891"},
		// The seven-language network, which newer releases of the package carry instead.
		{"okay_nabu", "f8026e2ce93a0855ca23483036fd2d74ee924a2588d9ea6a6c6c7478fbf4be57", "d89128c4d16a72de429119fb2254ce46649553c2a24f5dd840175c80d7b9d094"},
		{"hey_jarvis", "b153867d818675d8abcc9dace474afe7f83551ae0d5a9b1d71a98681320185af", "21a7976add39ee24ec96c63d96b7aaa18e24d1d9824b963e451da8feb4b78b77"},
		{"alexa", "1d999798b35b1fe2606465b75ab840be51c1811d2909d5e620cefb6e96f8abd0", "9011a8155b04de858c48038529235cbc0e42e9fca05a55bf588cb80a653a723b"},
		{"hey_mycroft", "57b2b06fe5fdbbe834a242fabc7af31e4194a550fc382b2c88636a6d62d0d57e", "c2a9b6ed51182db72e014781d5a4ece1929dc232a40b5b4be384f0295f0e1571"},
		{Stop, "bd13aeb1b83852649dc4fb6135cb160ff68716d14612b06f6a405342c57447aa", "020ef80d522cb09169a866f3aeeb58f2ad4045461937e78e8c806df29ff61eea"},
	}
}

// pair is the content of a manifest and of its model.
type pair struct{ manifest, model []byte }

// sieve is shown files that may be a wake word's, and keeps the pinned ones.
type sieve struct {
	name  string
	kept  map[string][]byte // by SHA-256
	other bool              // a file of the right name had other content
}

func (s *sieve) files() []string { return []string{s.name + ".json", s.name + ".tflite"} }

func (s *sieve) add(data []byte) {
	sum := fmt.Sprintf("%x", sha256.Sum256(data))
	if !slices.ContainsFunc(editions(), func(e edition) bool { return e.name == s.name && (sum == e.manifest || sum == e.model) }) {
		s.other = true
		return
	}
	if s.kept == nil {
		s.kept = map[string][]byte{}
	}
	s.kept[sum] = data
}

func (s *sieve) pair() (pair, error) {
	for _, e := range editions() {
		if p := (pair{s.kept[e.manifest], s.kept[e.model]}); p.manifest != nil && p.model != nil {
			return p, nil
		}
	}
	if s.other || len(s.kept) > 1 {
		return pair{}, errors.New("its files do not match the pinned SHA-256")
	}
	return pair{}, fmt.Errorf("it lacks %s", strings.Join(s.files(), " or "))
}

func (s *sieve) addFile(tree fs.FS, path string) error {
	f, err := tree.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	data, err := readAll(f, maxModel)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	s.add(data)
	return nil
}
