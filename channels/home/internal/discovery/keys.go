package discovery

import (
	"strings"

	"example.com/peep/channels/home/internal/scale"
)

// Keys may be shortened word by word, or a few as a whole. Only those that are read here are listed.
const (
	shortWords = " t=topic tpl=template stat=state val=value avty=availability bri=brightness cmd=command scl=scale clsd=closed pos=position " +
		"clr=color k=kelvin cmps=components curr=current hum=humidity temp=temperature ent=entity dev=device cla=class cat=category evt=event " +
		"typ=types fx=effect mirs=mireds migr=migrate discvry=discovery o=origin dly=delay ops=options osc=oscillation p=platform pct=percentage " +
		"pl=payload avail=available cls=close prs=press pr=preset unlk=unlock pow=power spd=speed rng=range jam=jammed stype=subtype " +
		"uniq=unique meas=measurement cns=connections ids=identifiers mf=manufacturer mdl=model r=red g=green b=blue cod=code form=format "
	shortKeys = " en=enabled_by_default sa=suggested_area sup_clrm=supported_color_modes pos=reports_position atype=automation_type exp_aft=expire_after " +
		"hum_cmd_t=target_humidity_command_topic hum_cmd_tpl=target_humidity_command_template " +
		"hum_stat_t=target_humidity_state_topic hum_state_tpl=target_humidity_state_template "
)

func longFor(table, short string) (string, bool) {
	_, rest, found := strings.Cut(table, " "+short+"=")
	if !found || strings.Contains(short, " ") {
		return short, false
	}
	return rest[:strings.IndexByte(rest, ' ')], true
}

// Expand gives a key in its long form.
func Expand(key string) string {
	if long, ok := longFor(shortKeys, key); ok {
		return long
	}
	words := strings.Split(key, "_")
	for i, word := range words {
		if word != "temp" || i == 0 && key != "temp_step" || i > 0 && strings.HasPrefix(words[i-1], "curr") { // color_temp and max_temp are long already
			words[i], _ = longFor(shortWords, word)
		}
	}
	return strings.Join(words, "_")
}

// config is an object of a discovery message, with its keys in their long form.
type config map[string]any

func expand(v any) config {
	object, _ := v.(map[string]any)
	c := make(config, len(object))
	for key, value := range object {
		c[Expand(key)] = value
	}
	return c
}

func (c config) has(key string) bool { return c[key] != nil }

// text gives the usual for a key that is absent. A bool is written as a template would write it.
func (c config) text(key, usual string) string {
	switch v := c[key].(type) {
	case nil:
		return usual
	case bool:
		return scale.Pick(v, "True", "False")
	}
	return scale.Text(c[key])
}

func (c config) number(key string, usual float64) float64 {
	if n, ok := scale.Float(c[key]); ok {
		return n
	}
	return usual
}

func (c config) flag(key string) bool { return scale.Either(c[key], "true", "false") == true }

// topic puts in the base for a ~ at either end. No key means no topic, even if the config has one named "".
func (c config) topic(key string) string {
	if key == "" {
		return ""
	}
	topic, base := c.text(key, ""), c.text("~", "")
	if rest, ok := strings.CutPrefix(topic, "~"); ok && base != "" {
		return base + rest
	}
	if rest, ok := strings.CutSuffix(topic, "~"); ok && base != "" {
		return rest + base
	}
	return topic
}
