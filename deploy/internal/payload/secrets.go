package payload

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/peep/internal/textfile"
)

// The variables that name the model's server where the config does not.
const (
	ServerVar = "OPENAI_BASE_URL"
	KeyVar    = "OPENAI_API_KEY"
)

// Secrets are the variables of peep.env.
type Secrets map[string]string

// ParseSecrets reads lines of NAME=value. Along with an error it gives the lines that were sound.
func ParseSecrets(data []byte) (Secrets, error) {
	secrets, number := Secrets{}, 0
	var first error
	assignment := regexp.MustCompile(`^(?:export\s+)?([A-Za-z_][\w.-]*)\s*=\s*(?:("(?:[^"\\]|\\.)*"|'[^']*')\s*(?:#.*)?|([^"'].*?)(?:\s+#.*)?)?$`)
	for line := range strings.Lines(plain(data)) {
		if number, line = number+1, strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		parts := assignment.FindStringSubmatch(line)
		if parts == nil {
			first = cmp.Or(first, fmt.Errorf("%s: line %d is not NAME=value: mend it, or put # before it", SecretsFile, number))
			continue
		}
		secrets[parts[1]] = parts[3]
		if quoted := parts[2]; quoted != "" {
			value, err := strconv.Unquote(quoted)
			if err != nil || quoted[0] == '\'' {
				value = quoted[1 : len(quoted)-1]
			}
			secrets[parts[1]] = value
		}
	}
	return secrets, first
}

// Names are in order.
func (s Secrets) Names() []string { return slices.Sorted(maps.Keys(s)) }

// Append sets the secrets in the text of a peep.env, and keeps its other lines.
func (s Secrets) Append(to []byte) []byte {
	text := wholeLines(plain(to))
	for _, name := range s.Names() {
		text = regexp.MustCompile(`(?m)^[ \t]*(export\s+)?`+regexp.QuoteMeta(name)+`\s*=.*\n`).ReplaceAllString(text, "")
		text += name + "=" + strconv.Quote(s[name]) + "\n"
	}
	return []byte(text)
}

// plain is UTF-8 with plain line ends.
func plain(data []byte) string {
	text, _ := io.ReadAll(textfile.Reader(bytes.NewReader(data))) // memory does not fail
	return textfile.PlainLines(string(text))
}

func wholeLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
