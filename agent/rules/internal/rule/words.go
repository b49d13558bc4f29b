package rule

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/peep/agent"
	"example.com/peep/internal/home"
	"example.com/peep/internal/phrase"
	"example.com/peep/internal/when"
)

// Words says the whole rule in one sentence, with no capital and no full stop.
// It is made from what will run, so a yes to it is a yes to that.
func (r *Rule) Words(w World, level agent.Level) string {
	s := speaker{w, r}
	var triggers, conditions, steps []string
	for _, t := range r.When {
		triggers = append(triggers, r.Cause(w, t))
	}
	for _, c := range r.If {
		conditions = append(conditions, s.condition(c))
	}
	for _, step := range r.Do {
		steps = append(steps, s.step(step, level))
	}
	text := strings.Join(triggers, s.f(", or ", "，或"))
	if conditions != nil {
		text += s.f(", if %s", "，如果%s", strings.Join(conditions, s.f(" and ", "，并且")))
	}
	return text + s.f(", ", "，就") + strings.Join(steps, s.f(", then ", "，然后"))
}

// Cause says why a trigger fires.
func (r *Rule) Cause(w World, t Trigger) string {
	s := speaker{w, r}
	if t.At != nil {
		return s.time(t.At)
	}
	return s.f("when %s", "当%s时", s.event(t))
}

type speaker struct {
	World
	rule *Rule
}

// f is Sprintf, with the format of the speaker's language.
func (s speaker) f(en, zh string, args ...any) string {
	return phrase.Phrase{EN: en, ZH: zh}.In(s.Language, args...)
}

// name is in quotes, so that no device's name can pass for a part of the sentence.
func (s speaker) name(written string) string {
	if d := s.rule.Device(s.World, written); d != nil {
		written = Called(s.House, d)
	}
	return strconv.Quote(written)
}

func (s speaker) length(d time.Duration) string {
	zh := strings.NewReplacer("days", "天", "day", "天", "hours", "小时", "hour", "小时", "minutes", "分钟", "minute", "分钟", "seconds", "秒", "second", "秒", " ", "")
	return s.f("%[1]s", "%[2]s", when.Length(d), zh.Replace(when.Length(d)))
}

func (s speaker) calendar(every string) string {
	zh := strings.NewReplacer("every ", "每", "weekday", "个工作日", "Monday", "周一", "Tuesday", "周二", "Wednesday", "周三", "Thursday", "周四",
		"Friday", "周五", "Saturday", "周六", "Sunday", "周日", "day", "天", " at ", "", ", ", "、")
	return s.f("%[1]s", "%[2]s", every, zh.Replace(every))
}

func (s speaker) time(t *Time) string {
	switch {
	case t.Interval():
		return s.f("every %s", "每%s", s.length(t.calendar.Span))
	case t.sun == "":
		return s.calendar(t.calendar.Every)
	case t.offset == 0:
		return s.f("at %s", "在%s时", s.edge(t))
	}
	return s.edge(t)
}

func (s speaker) edge(t *Time) string {
	sun := s.f("sunrise", "日出")
	if t.sun == "sunset" {
		sun = s.f("sunset", "日落")
	}
	switch {
	case t.sun == "":
		return t.clock()
	case t.offset < 0:
		return s.f("%s before %s", "%[2]s前%[1]s", s.length(-t.offset), sun)
	case t.offset > 0:
		return s.f("%s after %s", "%[2]s后%[1]s", s.length(t.offset), sun)
	}
	return sun
}

func (s speaker) condition(c Condition) string {
	w := c.During
	if w == nil {
		return s.state(c.Test)
	}
	var parts []string
	if w.from != nil {
		from, until := w.edges(s.Location)
		parts = append(parts, s.f("between %s and %s", "%s到%s之间", s.edge(from), s.edge(until)))
	}
	if w.days != nil {
		days := strings.TrimSuffix(strings.TrimPrefix(w.days.Every, "every "), " at 00:00")
		parts = append(parts, s.f("a %s", "%s", strings.TrimPrefix(strings.ReplaceAll(s.calendar(days), ", ", " or "), "个")))
	}
	return s.f("it is %s", "是%s", strings.Join(parts, s.f(" on ", "，")))
}

// probe falls back on the words as they were written, for a device that is not there.
func (s speaker) probe(t Test) Probe {
	if d := s.rule.Device(s.World, t.Device); d != nil {
		if p, err := t.Probe(d); err == nil {
			return p
		}
	}
	c := home.Capability{Name: cmp.Or(t.what, home.Reading), Type: home.Text}
	if t.above+t.below != "" {
		c.Type = home.Number
	} else if t.button {
		c.Type = home.Event
	}
	p, _ := t.fit(c)
	return p
}

func (s speaker) event(t Trigger) string {
	if input, ok := strings.CutPrefix(s.rule.IDs[t.Device], InputPrefix); ok {
		for _, in := range s.Inputs {
			if in.Name == input && in.Type != "button" {
				return s.f("my %q sensor is set off", "我的%q传感器被触发", input)
			}
		}
		return s.f("my %q button is pressed", "我的%q按钮被按下", input)
	}
	name, p := s.name(t.Device), s.probe(t.Test)
	switch is := p.value != nil && p.Passes(true); {
	case p.Type == home.Event && p.value == nil:
		return s.f("%s is pressed", "%s被按下", name)
	case p.Type == home.Event:
		return s.f("%s is pressed (%s)", "%s被按下（%s）", name, s.value(p))
	case p.value == nil && !p.ranged && t.For > 0:
		return s.f("%s stays the same for %s", "%s保持不变%s", s.subject(name, p), s.length(t.For))
	case p.value == nil && !p.ranged:
		return s.f("%s changes", "%s变化", s.subject(name, p))
	case t.For > 0:
		return s.f("%s for %s", "%s持续%s", s.state(t.Test), s.length(t.For))
	case p.Name == home.Open && is:
		return s.f("%s opens", "%s打开", name)
	case p.Name == home.Open && p.Type == home.Bool:
		return s.f("%s closes", "%s关上", name)
	case p.Name == home.On && p.Type == home.Bool:
		return s.f("%s turns %s", "%s变为%s", name, s.value(p))
	case p.ranged:
		return s.f("%s goes %s", "%s变得%s", s.subject(name, p), s.value(p))
	}
	return s.state(t.Test)
}

func (s speaker) state(t Test) string {
	name, p := s.name(t.Device), s.probe(t)
	switch {
	case p.Type != home.Bool:
		return s.f("%s is %s", "%s为%s", s.subject(name, p), s.value(p))
	case s.twoStates(p.Name) != nil || p.Settable:
		return s.f("%s is %s", "%s为%s", name, s.value(p))
	case p.Passes(true):
		return s.f("%s reports %s", "%s报告有%s", name, spaced(p.Name))
	}
	return s.f("%s reports no %s", "%s报告无%s", name, spaced(p.Name))
}

func spaced(capability string) string { return strings.ReplaceAll(capability, "_", " ") }

func (s speaker) subject(name string, p Probe) string {
	if p.Name == home.Reading || s.twoStates(p.Name) != nil {
		return name
	}
	return s.f("the %s of %s", "%[2]s的%[1]s", spaced(p.Name), name)
}

// twoStates are a capability's words for false and true, if it has any.
func (s speaker) twoStates(capability string) []string {
	switch capability {
	case home.On:
		return strings.Fields(s.f("off on", "关 开"))
	case home.Open:
		return strings.Fields(s.f("closed open", "关着 开着"))
	case home.Locked:
		return strings.Fields(s.f("unlocked locked", "未锁 已锁"))
	case home.Available:
		return strings.Fields(s.f("offline online", "离线 在线"))
	}
	return nil
}

func (s speaker) value(p Probe) string {
	number := func(n float64) string { return fmt.Sprintf("%.10g%s", n, p.Unit) }
	text := fmt.Sprint(p.value)
	switch n, isNumber := p.value.(float64); {
	case p.ranged && math.IsInf(p.below, 0):
		return s.f("above %s", "高于%s", number(p.above))
	case p.ranged && math.IsInf(p.above, 0):
		return s.f("below %s", "低于%s", number(p.below))
	case p.ranged:
		return s.f("between %s and %s", "介于%s和%s之间", number(p.above), number(p.below))
	case p.Type == home.Bool:
		words := s.twoStates(p.Name)
		if words == nil {
			words = []string{s.f("not %s", "非%s", spaced(p.Name)), spaced(p.Name)}
		}
		if p.Passes(true) {
			return words[1]
		}
		return words[0]
	case isNumber:
		text = number(n)
	}
	if p.not {
		return s.f("not %s", "非%s", spaced(text))
	}
	return spaced(text)
}

func (s speaker) step(step Step, level agent.Level) string {
	switch step.Verb {
	case Say:
		return s.f("say %q", "说%q", step.Text)
	case Notify:
		return s.f("send %q to %s", "把%q发给%s", step.Text, cmp.Or(step.To, s.f("you", "你")))
	case Wait:
		return s.f("wait %s", "等待%s", s.length(step.Wait))
	case Ask:
		return s.f("take up the request %q", "执行请求%q", step.Text)
	}
	what := s.name(step.Text)
	if step.Kind != "" {
		what = s.f("every %s", "每个%s", step.Kind)
		if place := strings.TrimSpace(step.Room + " " + step.Floor); place != "" {
			what = s.f("%s in %q", "%[2]q的%[1]s", what, place)
		}
	}
	text := s.setting(what, step.To)
	if risky, _ := s.rule.Effect(s.World, step, level); risky {
		text += s.f(" (after an owner's yes each time)", "（每次都需要主人同意）")
	}
	return text
}

func (s speaker) setting(what, to string) string {
	switch word := home.Fold(to); word {
	case "on", "true":
		return s.f("turn on %s", "打开%s", what)
	case "off", "false":
		return s.f("turn off %s", "关闭%s", what)
	case "open", "close", "lock", "unlock", "toggle", "stop", "activate", "play", "pause", "mute", "unmute":
		zh := strings.NewReplacer("open", "打开", "close", "关上", "unlock", "解锁", "lock", "锁上", "toggle", "切换", "stop", "停止",
			"activate", "启动", "play", "播放", "pause", "暂停", "unmute", "取消静音", "mute", "静音")
		return s.f("%[1]s %[3]s", "%[2]s%[3]s", word, zh.Replace(word), what)
	}
	wish, _ := home.ParseWish(to) // Parse has read it
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(wish)) {
		parts = append(parts, strings.TrimSpace(spaced(name)+" "+wish[name]))
	}
	return s.f("set %s to %s", "把%s设为%s", what, strings.Join(parts, s.f(" and ", "、")))
}
