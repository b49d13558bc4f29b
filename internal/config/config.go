// Package config reads peep.yaml into Go structs, strictly: whatever it cannot
// use is an error with its line. No error quotes a value, which may be a secret.
//
// A field's key is its yaml tag, or else its name, in any letter case. Two more
// tags bound it: `range:"0,1"` for a number or duration, `oneof:"a,b"` for a string.
// A list tagged `pairs:""` may also be written as keys, each read as "key=value".
// A section with a field tagged `bare:""` may also be written as that one value.
package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/peep/internal/lazy"
	"example.com/peep/internal/textfile"
)

const maxSize = 256 << 10

// Load reads the file at path. Its top-level keys are the fields of the struct
// that top points to, and the names of sections, whose values are pointers too.
func Load(path string, top any, sections map[string]any) error {
	text, err := Read(path)
	if err != nil {
		return err
	}
	root, err := parse(string(text))
	if err == nil && root != nil {
		err = decodeKeys(root, "", topFields(top, sections))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Read gives the text that Load would read.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(textfile.Reader(f), maxSize+1))
	if len(text) > maxSize {
		return nil, fmt.Errorf("%s is larger than %d KiB: check that it is the right file", path, maxSize>>10)
	}
	return text, err
}

// parse returns nil for a file with nothing but comments.
func parse(text string) (root *yaml.Node, err error) {
	if err := textfile.Check(text); err != nil {
		return nil, err
	}
	text = textfile.EmptyBlanks(text)
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := documents.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntax(err, text)
		case isNull(doc.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document starts here: remove the ---", doc.Line)
		default:
			root = doc.Content[0]
		}
	}
}

// pasted finds what a copy from a page or a terminal brings along.
var pasted = lazy.Regexp("(?m)^```|^[ \\w-]*:?\u00a0|[\x00-\x08\x0b\x0c\x0e-\x1f]")

func syntax(err error, text string) error {
	if at := pasted().FindStringIndex(text); at != nil {
		return fmt.Errorf("line %d has ```, a no-break space or a control character, as pasted text may: take it out, or type the line again",
			1+strings.Count(text[:at[0]], "\n"))
	}
	cause := textfile.YAMLFault(err, text)
	if strings.Contains(cause, "unknown anchor") { // its name may be a password that starts with *
		cause = "a value starts with * but names no anchor"
	}
	return fmt.Errorf("%s: indent with spaces, not tabs, and put quotes round a value that has any of ${}:#*&", cause)
}

var reference = lazy.Regexp(`\$?\$\{([^}]*)\}`)

// Expand replaces each ${NAME} with that environment variable. $${ is a plain ${.
func Expand(s string) (_ string, err error) {
	return reference().ReplaceAllStringFunc(s, func(ref string) string {
		if ref[1] == '$' {
			return ref[1:]
		}
		name := ref[2 : len(ref)-1]
		value, set := os.LookupEnv(name)
		if !set && err == nil {
			err = fmt.Errorf("${%s} is not set: export %[1]s, or write the value in its place", name)
		}
		return value
	}), err
}
