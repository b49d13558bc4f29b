package skills

import (
	"fmt"
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

func TestDescriptionsAreReadAsPeopleWriteThem(t *testing.T) {
	for head, want := range map[string]string{
		"description: Brew tea.":                             "Brew tea.",
		"Description:   'Brew: tea.'  # a comment\n":         "Brew: tea.",
		"description:\u00A0Brew tea.":                        "Brew tea.",
		"\t\ndescription: Brew tea.":                         "Brew tea.",
		"description: >\n  Brew\n  tea.":                     "Brew tea.",
		"description: Brew tea. Use when: thirsty":           "Brew tea. Use when: thirsty",
		"description: Use when:\n  thirsty, or: cold":        "Use when: thirsty, or: cold",
		"description: `tea` brews\nsummary: TL;DR: tea":      "`tea` brews",
		"description: 泡茶 --- 厨房\nallowed-tools: Bash(git:*)": "泡茶 --- 厨房",
	} {
		doc, err := parse("\n--- \nname: tea\n" + head + "\n---\n\nBoil.\n---\nPour.\n")
		rig.Check(t, err)
		rig.Equal(t, []string{doc.description, doc.body}, []string{want, "Boil.\n---\nPour."})
	}
}

func TestEachAgentsMetadataSaysTheSame(t *testing.T) {
	for _, head := range []string{
		"always: true\nos: linux\nrequires: {bins: [a, b], anyBins: [c], env: [D]}",
		"Always: yes\nOS: [linux]\nRequires:\n  bins: a, b\n  anybins: c\n  env: D",
		`metadata: {"nanobot":{"emoji":"\ud83c\udf75","always":true,"os":["linux"],"requires":{"bins":["a","b"],"anyBins":["c"],"env":["D"]}}}`,
		`metadata: '{"nanobot":{"always":"true","os":["linux"],"requires":{"bins":["a","b"],"anyBins":["c"],"env":["D"]}}}'`,
		"metadata:\n  author: me\n  openclaw:\n    always: true\n    os: [linux]\n    requires:\n      bins:\n      - a\n      - b\n      anyBins: [c]\n      env: [D]",
		"metadata:\n  {\n    \"openclaw\":\n      {\n        \"always\": true, \"os\": [\"linux\"],\n" +
			"        \"requires\": { \"bins\": [\"a\", \"b\",], \"anyBins\": [\"c\"], \"env\": [\"D\"], },\n      },\n  }\nlicense: MIT",
		"metadata: {clawdbot:{ // it's JSON5\n\talways:true, /* too */ home:'https://a.example//b', os:['linux'],\n\n" +
			"\trequires:{bins:['a','b'],anyBins:['c'],env:['D']}}\n}\nhomepage: https://a.example",
	} {
		doc, err := parse("---\ndescription: Brew tea.\n" + head + "\n---\n")
		rig.Check(t, err)
		rig.Equal(t, fmt.Sprint(doc.always, doc.needs, head), fmt.Sprint(true, needs{
			os: []string{"linux"}, bins: []string{"a", "b"}, anyBins: []string{"c"}, env: []string{"D"},
		}, head))
	}
}

func TestBrokenFrontMatterNamesTheCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	for text, want := range map[string]string{
		"":                                  "no front matter",
		"# Tea\n---\ndescription: x\n---\n": "no front matter",
		"---\ndescription: never closed\n":  "no front matter",
		"---\n---\nBoil.":                   "no description",
		"---\ndescription: [TODO]\n---\n":   "no description",
		"---\ndescription: x\nmetadata:\n\ta: b\n---\n":          "line 4 starts with a tab",
		"---\n- a list\n---\n":                                   "line 2",
		"---\ndescription: x\nname: a\nname: b\n---\n":           "line 4",
		"---\ndescription: \"open\n---\n":                        "mend the front matter",
		"---\n" + bomb + "---\n":                                 "aliasing",
		"---\nmetadata: " + strings.Repeat("[", 60000) + "\n---": "depth",
	} {
		_, err := parse(text)
		rig.WantError(t, err, "SKILL.md", want)
	}
}
