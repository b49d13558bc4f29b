package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/term"

	"example.com/peep/internal/console"
)

// Interview asks questions and collects the config that the answers make. Once
// the input has ended, every question takes its default.
type Interview struct {
	Home string

	ctx     context.Context
	in      io.Reader
	lines   *bufio.Scanner
	out     io.Writer
	ended   bool
	answers yaml.Node
}

// NewInterview starts one that ctx can interrupt.
func NewInterview(ctx context.Context, home string, in io.Reader, out io.Writer) *Interview {
	return &Interview{Home: home, ctx: ctx, in: in, lines: bufio.NewScanner(in), out: out, answers: yaml.Node{Kind: yaml.MappingNode}}
}

// Say prints a line.
func (iv *Interview) Say(format string, args ...any) {
	fmt.Fprintln(iv.out, console.Printable(fmt.Sprintf(format, args...)))
}

// Ask returns the answer, or fallback for an empty one.
func (iv *Interview) Ask(question, fallback string) string {
	return iv.ask(question, fallback, func() (string, error) {
		if !iv.lines.Scan() {
			return "", io.EOF
		}
		return iv.lines.Text(), nil
	})
}

// AskSecret is like Ask, but a terminal does not show what is typed.
func (iv *Interview) AskSecret(question, fallback string) string {
	if !console.IsTerminal(iv.in) {
		return iv.Ask(question, fallback)
	}
	fd := int(iv.in.(*os.File).Fd())
	if state, err := term.GetState(fd); err == nil {
		defer term.Restore(fd, state) //nolint:errcheck // for Ctrl-C, which leaves the read behind with echo off
	}
	defer fmt.Fprintln(iv.out)
	return iv.ask(question, fallback, func() (string, error) {
		secret, err := term.ReadPassword(fd)
		return string(secret), err
	})
}

func (iv *Interview) ask(question, fallback string, read func() (string, error)) (answer string) {
	if fallback != "" {
		question += " [" + fallback + "]"
	}
	fmt.Fprint(iv.out, question, ": ")
	if !iv.ended {
		var err error
		answer, err = console.Await(iv.ctx, read)
		iv.ended = err != nil
	}
	if iv.ended || !console.IsTerminal(iv.in) {
		fmt.Fprintln(iv.out)
	}
	return cmp.Or(strings.TrimSpace(answer), fallback)
}

// Try repeats attempt, which asks and then tests the answers, until it works or
// the user keeps answers that did not.
func (iv *Interview) Try(attempt func() error) error {
	for {
		err := attempt()
		if err == nil || iv.ended || iv.ctx.Err() != nil {
			return err
		}
		iv.Say("That did not work: %v", err)
		if keep := strings.ToLower(iv.Ask("Keep these answers anyway? (y/n)", "n")); keep == "y" || keep == "yes" {
			return nil
		} else if iv.ended {
			return err
		}
	}
}

// Set gives a value to a key such as "model.url". An empty value unsets it.
func (iv *Interview) Set(key, value string) {
	*iv.node(key) = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

// Get returns what Set was given, with any ${VAR} still in it.
func (iv *Interview) Get(key string) string { return iv.node(key).Value }

func (iv *Interview) node(key string) *yaml.Node {
	node := &iv.answers
next:
	for name := range strings.SplitSeq(key, ".") {
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Value == name {
				node = pair[1]
				continue next
			}
		}
		child := &yaml.Node{Kind: yaml.MappingNode}
		node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, child)
		node = child
	}
	return node
}

// YAML is the config so far, in the order of the questions.
func (iv *Interview) YAML() ([]byte, error) {
	var text strings.Builder
	out := yaml.NewEncoder(&text)
	out.SetIndent(2)
	err := out.Encode(withoutEmpty(iv.answers))
	return []byte(text.String()), err
}

func withoutEmpty(node yaml.Node) *yaml.Node {
	pairs := node.Content
	node.Content = nil
	for pair := range slices.Chunk(pairs, 2) {
		if value := withoutEmpty(*pair[1]); value.Value != "" || len(value.Content) > 0 {
			node.Content = append(node.Content, pair[0], value)
		}
	}
	return &node
}
