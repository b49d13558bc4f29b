package bus

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// matches reports whether a filter takes in a topic. "a/#" takes in "a" too.
func matches(filter, topic string) bool {
	for {
		want, filterRest, filterGoesOn := strings.Cut(filter, "/")
		level, topicRest, topicGoesOn := strings.Cut(topic, "/")
		switch {
		case want == "#":
			return true
		case want != "+" && want != level:
			return false
		case !topicGoesOn:
			return !filterGoesOn || filterRest == "#"
		case !filterGoesOn:
			return false
		}
		filter, topic = filterRest, topicRest
	}
}

// reserved topics are no device's. With peep's login, a forged one could otherwise read an owner's replies or speak as one.
func reserved(topic string) bool {
	return strings.HasPrefix(topic, "peep/") || strings.HasPrefix(topic, "$")
}

// CheckFilter refuses what would make a broker hang up, again at each connection.
func CheckFilter(filter string) error {
	levels := strings.Split(filter, "/")
	ok := filter != "" && filter != "#" && len(filter) <= mostTopic && len(levels) <= mostLevels &&
		utf8.ValidString(filter) && !strings.ContainsFunc(filter, unfit)
	for i, level := range levels {
		ok = ok && (!strings.ContainsAny(level, "+#") || level == "+" || level == "#" && i == len(levels)-1)
	}
	switch {
	case !ok:
		return fmt.Errorf("%.60q is no MQTT topic of at most %d bytes and %d levels", filter, mostTopic, mostLevels)
	case reserved(filter):
		return fmt.Errorf("the topic %.60q belongs to peep or the broker", filter)
	}
	return nil
}

// CheckTopic is [CheckFilter] for a topic to publish on.
func CheckTopic(topic string) error {
	if strings.ContainsAny(topic, "+#") {
		return fmt.Errorf("the topic %.60q may have no + or #", topic)
	}
	return CheckFilter(topic)
}

// unfit is what MQTT lets a broker refuse in a topic.
func unfit(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Noncharacter_Code_Point) }
