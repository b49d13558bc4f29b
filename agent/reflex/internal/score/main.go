// Command score is `make intents`. It puts the sentences of a folder laid out
// like Home Assistant's intent tests to the reflexes' own matcher:
//
//	FOLDER/INTENT/COMBINATION.yaml
//
// A sentence is right if it gives that intent, with just the slots that its
// file lists, and devices to act on. One that gives anything else is wrong.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/peep/agent/reflex/internal/intent"
	"example.com/peep/internal/textfile"
)

const maxFile = 1 << 20

var counted = regexp.MustCompile(`^Hass(TurnOn|TurnOff|LightSet|GetState|SetPosition|FanSetSpeed|Nevermind)$|Climate|Timer|Volume|Current|List`)

type file struct {
	Language string
	fixtures `yaml:",inline"`
	Tests    []struct {
		Sentences []string
		Slots     map[string]any
	}
}

type tally struct {
	right, wrong, passed int
	others, mistaken     int // sentences of intents that are not counted, and those taken for one that is
}

func main() {
	if len(os.Args) != 2 || os.Args[1] == "" {
		fmt.Fprintln(os.Stderr, "name the folder: make intents DIR=../shared/data/home/intents-en")
		os.Exit(2)
	}
	t, err := score(os.DirFS(os.Args[1]), os.Stdout)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
	fmt.Printf("not counted: %d sentences of other intents, of which %d were mistaken for a counted one\n", t.others, t.mistaken)
	fmt.Printf("right %d, wrong %d, passed %d\n", t.right, t.wrong, t.passed)
}

// score writes a line for each sentence that is not right.
func score(folder fs.FS, out io.Writer) (t tally, _ error) {
	names, _ := fs.Glob(folder, "*/*.y*ml") // the pattern is sound
	if len(names) == 0 {
		return t, errors.New("it has no file such as HassTurnOn/name_only.yaml: name the folder that holds the intents' folders")
	}
	languages := map[string]*intent.Language{}
	for _, name := range names {
		var f file
		text, err := textfile.Read(folder, name, maxFile)
		if err = cmp.Or(err, yaml.Unmarshal([]byte(text), &f)); err != nil {
			return t, fmt.Errorf("%s: %w", name, err)
		}
		if f.Language = cmp.Or(f.Language, "en"); languages[f.Language] == nil {
			languages[f.Language] = intent.Load(f.Language, nil)
		}
		t.add(name, &f, languages[f.Language], out)
	}
	return t, nil
}

func (t *tally) add(name string, f *file, language *intent.Language, out io.Writer) {
	world, want := f.world(), path.Dir(name)
	for _, test := range f.Tests {
		for _, sentence := range test.Sentences {
			in := language.Understand(sentence, world)
			var got result
			if in != nil && !in.Tie { // a question does nothing, rightly or wrongly
				got = f.translate(in)
			}
			verdict := ""
			switch {
			case !counted.MatchString(want):
				t.others++
				if counted.MatchString(got.intent) {
					t.mistaken, verdict = t.mistaken+1, "mistaken"
				}
			case got.intent == "":
				t.passed, verdict = t.passed+1, "passed"
			case got.intent == want && got.has(test.Slots) && got.wholeHouse == strings.Contains(name, "_all."):
				t.right++
			default:
				t.wrong, verdict = t.wrong+1, "wrong"
			}
			if verdict != "" && in != nil {
				fmt.Fprintf(out, "%s\t%s\t%q: want %v, got %s %v (%v)\n", verdict, name, sentence, test.Slots, got.intent, got.slots, in)
			} else if verdict != "" {
				fmt.Fprintf(out, "%s\t%s\t%q\n", verdict, name, sentence)
			}
		}
	}
}
