// Package phrase holds what peep says without a model.
package phrase

import (
	"fmt"
	"strings"
)

// Phrase is a format in each language that ships.
type Phrase struct{ EN, ZH string }

// In formats the phrase in a language such as "zh-CN", or else in English.
func (p Phrase) In(language string, args ...any) string {
	if strings.HasPrefix(language, "zh") {
		return fmt.Sprintf(p.ZH, args...)
	}
	return fmt.Sprintf(p.EN, args...)
}
