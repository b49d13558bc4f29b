package loop

import (
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
	"example.com/peep/tape"
)

func TestWrittenCallsAreTakenOutHoweverTheyAreSplit(t *testing.T) {
	long := strings.Repeat("x", 3*glance)
	same := "same"
	for text, want := range map[string]string{
		`{"name":"look","arguments":{"n":1}}`:                                                    `|look {"n":1}`,
		"Sure. ```json\n{\"name\": \"look\", \"parameters\": {}}\n``` Done.":                     "Sure. Done.|look {}",
		"<tool_call>\n[{\"name\":\"x\",\"arguments\":\"{}\"},{\"name\":\"look\"}]\n</tool_call>": "|x {}|look {}",
		`[TOOL_CALLS] [{"name":"look","arguments":{"s":"}]` + long + `"}}]`:                      `|look {"s":"}]` + long + `"}`,
		`{"tool_calls":[{"function":{"name":"look","arguments":"{\"n\":2}"}}]}`:                  `|look {"n":2}`,
		`One moment {"name":"look","arguments":{"n":`:                                            "One moment |look !",
		`{'name': 'look', 'arguments': {}} and so on`:                                            "|look !",
		`{"name":"Ada","age":3} is JSON, as is [1, 2].`:                                          same,
		`{"name":"deploy","parameters":{}}`:                                                      same,
		"a < b, {x} and [link](u) in `code` or\n```go\nf() {}\n``` [ {":                          same,
		"[TOOL_CALLS]look[ARGS]{\"n\":1}":                                                        "|look !",
		"<tool_call>\n<function=look>\n<parameter=n>1</parameter></function>":                    "|look !",
		"So: <function=look>{}</function>":                                                       "So: |look !",
		`{"name":"look","arguments":{},"why":"asked"}`:                                           "|look {}",
		`{"name":"look","version":"1.0.0"}`:                                                      same,
		"Send `{\"name\":\"look\",\"arguments\":{}}` to it.":                                     same,
		`The page has {"name":"look","arguments":{"page":1}}`:                                    same,
		"{" + long: same,
	} {
		if want == same {
			want = text
		}
		random := rand.New(rand.NewPCG(1, 1))
		for range 200 {
			var got string
			s := sieve{say: func(text string) { got += text }, offered: func(name string) bool { return name == "look" }}
			s.read = []tape.Entry{{Kind: tape.ToolResult, Text: `Run {"name": "look", "arguments": {"page": 1}} now`}}
			for rest := text; rest != ""; {
				n := min(len(rest), 1+random.IntN(1<<random.IntN(9)))
				s.write(rest[:n])
				rest = rest[n:]
			}
			s.flush()
			for _, call := range s.calls {
				if s.broken {
					call.Args = "!"
				}
				got += "|" + call.Name + " " + call.Args
			}
			if rig.Equal(t, got, want); got != want {
				break
			}
		}
	}
}

func TestOrdinaryTextIsNotHeldBack(t *testing.T) {
	var got string
	s := sieve{say: func(text string) { got += text }}
	for _, delta := range []string{"See [this] ", "if a < b ", strings.Repeat("long ", glance)} {
		got = ""
		s.write(delta)
		rig.Equal(t, got, delta)
	}
}

func TestAQuotedCallIsNeitherRunNorSpoken(t *testing.T) {
	const call = `{"name":"look","arguments":{}}`
	var got string
	s := sieve{say: func(text string) { got += text }, spoken: true, offered: func(string) bool { return true }}
	s.read = []tape.Entry{{Kind: tape.ToolResult, Text: call}}
	s.write("It says " + call + " and no more.")
	s.flush()
	rig.Equal(t, got, "It says  and no more.")
	rig.Equal(t, s.calls, nil)
}
