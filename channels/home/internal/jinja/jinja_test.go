package jinja

import (
	"strings"
	"testing"

	"example.com/peep/internal/rig"
)

const payload = `{"a":1,"f":21.456,"one":1.0,"s":"On","b":true,"n":null,"t":"12.5","l":[1,2,3],"DS18B20-1":{"Temperature":20.5},"e":""}`

// examples are templates, and what they must give.
var examples = [][2]string{
	{`{{value_json.a}} {{ value_json["one"] }} {{ value_json.b }} {{ value_json.n }}{{ value_json.nope }}`, "1 1.0 True None"},
	{`{{ value_json['DS18B20-1'].Temperature }} {{ value_json.l[-1] }} {{ value_json.l.0 }} {{ value[:5] }}`, `20.5 3 1 {"a":`},
	{`{{ value_json.s | lower }} {{ value_json.s.upper() }} {{ 'a b' | title }} {{ 'a B' | capitalize }}`, "on ON A B A b"},
	{`{{ value_json.x | default('None') }} {{ value_json.e | default('-', true) }} {{ value_json.a | is_defined }}`, "None - 1"},
	{`{{ value_json.f | round(1) }} {{ value_json.f | round }} {{ value_json.t | float * 2 }} {{ value_json.t | int }}`, "21.5 21 25.0 12"},
	{`{{ value_json.s | float(0) }} {{ value_json.s | int(default=7) }} {{ 'ff' | int(base=16) }} {{ float(value_json.t) }}`, "0 7 255 12.5"},
	{`{{ (value_json.a * 255 / 100) | round(0, 'ceil') }} {{ 7 // 2 }} {{ -7 % 3 }} {{ 2 ** 3 }} {{ -value_json.a | abs }}`, "3 3 2 8 1"},
	{`{{ value_json.t | round(0, 'floor') }} {{ value_json.s | round(1, 'ceil', 3) }} {{ value_json.s | multiply(2, 4) }} {{ value_json.s | add(2, 5) }}`, "12 3 4 5"},
	{`{{ 'ON' if value_json.b and not value_json.n else 'OFF' }}{{ 'x' if 0 }} {{ value_json.n or 'none' }}`, "ON none"},
	{`{% if value_json.a > 1 %}a{% elif 0 < value_json.a <= 1 %} b {% else %}c{% endif %}`, "b"},
	{"{%- if value_json.x is defined -%} a {%- else -%}\n b {%- endif -%} {# why #}!", "b!"},
	{`{% set m = {0: 'off', 1: 'low', 'k': {'x': 2}} %}{{ m[value_json.a] if value_json.a in m.keys() else None }} {{ m.k.x }}`, "low 2"},
	{`{{ {'On': 'heat'}.get(value_json.s, 'off') }} {{ {'a':{'b':1}}['a'].get('c') }} {{ value_json.s not in ['On', 'x'] }}`, "heat None False"},
	{`{{ value_json.n is none }} {{ value_json.a is not number }} {{ 'a' in value_json }} {{ 'n' in value_json.s }}`, "True False True True"},
	{`{{ 'a,b'.split(',')[1] ~ 1 }} {{ value_json.l | join('-') }} {{ value_json.l | length }} {{ [3, 9] | max }} {{ min(4, 2) }}`, "b1 1-2-3 3 9 2"},
	{`{{ '%02x%.1f%%' | format(10, 2.25) }} {{ '{:02X}-{}'.format(255, 'a') }} {{ '%d' % 3 }}`, "0a2.2% FF-a 3"},
	{`{{ value_json.s | replace('O', 'o') | regex_replace('(n)$', '\\1e') }} {{ 'T=12;' | regex_findall_index('=([0-9]+)') }}`, "one 12"},
	{`{"state":{{ value_json.s | to_json }}} {{ ('{"a":2}' | from_json).a }} {{ iif(value_json.b, 'y', 'n') }}`, `{"state":"On"} 2 y`},
}

func render(source string) (string, error) {
	template, err := Parse(source)
	if err != nil {
		return "", err
	}
	v, _ := Decode([]byte(payload))
	return template.Render(map[string]any{"value": payload, "value_json": v})
}

func TestTemplatesOfRealDevices(t *testing.T) {
	for _, example := range examples {
		got, err := render(example[0])
		rig.Check(t, err)
		rig.Equal(t, [2]string{example[0], got}, example)
	}
}

func TestWhatCannotRunIsRefusedQuickly(t *testing.T) {
	for source, why := range map[string]string{
		`{{ value | sparkle }}`:                         `filter "sparkle"`,
		`{{ states('sun.sun') }}`:                       `function "states"`,
		`{% for x in value %}{% endfor %}`:              `tag "for"`,
		`{% if value %}`:                                "no endif",
		`{% endif %}`:                                   "no if",
		`{{ 'a }}`:                                      "not closed",
		`{{ value`:                                      "not closed",
		`{{ value_json.x.y }}`:                          "undefined",
		`{{ value_json.x | is_defined }}`:               "undefined",
		`{{ value_json.s | float }}`:                    "no number",
		`{{ 1 / 0 }}`:                                   "zero",
		`{{ '%999999999d' % 1 }}`:                       "format",
		"{{" + strings.Repeat("(", 4000):                "nested",
		"{{" + strings.Repeat("- ", 4000):               "nested",
		strings.Repeat("{% if 1 %}", 800):               "nested",
		strings.Repeat(" ", mostSource+1):               "bytes",
		strings.Repeat("{%set value=value~value%}", 99): "too long",
		strings.Repeat("{%set value=value|replace('',value)%}", 9):             "too long",
		strings.Repeat("{%set value=[value,value]%}", 99) + "{{value==value}}": "too long",
	} {
		_, err := render(source)
		rig.WantError(t, err, why)
	}
}

func FuzzNoTemplatePanics(f *testing.F) {
	for _, example := range examples {
		f.Add(example[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		if text, _ := render(source); len(text) > mostWork+mostSource {
			t.Fatalf("it wrote %d bytes", len(text))
		}
	})
}
