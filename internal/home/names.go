package home

import (
	"strings"
	"unicode"

	"example.com/peep/internal/brief"
)

const mostName = 120 // bytes

// Fold gives the form in which names are compared: lower-case words, one space apart.
func Fold(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case r == '\'' || r == '’':
			return -1
		case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
			return unicode.ToLower(r)
		}
		return ' '
	}, name)
	return brief.Line(name)
}

// Tidy makes a stranger's text one short line that is safe on a terminal.
func Tidy(text string) string { return tidy(text, mostName) }

func tidy(text string, most int) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
	return brief.Clip(brief.Line(text), most)
}

// usualRooms are looked for in the names of devices whose bridge knows no rooms.
const usualRooms = "Living room,Dining room,Guest room,Family room,Laundry room,Master bedroom,Guest bedroom,Kids room,Lounge,Kitchen," +
	"Bedroom,Bathroom,Hallway,Hall,Office,Study,Garage,Garden,Porch,Patio,Balcony,Basement,Attic,Nursery,Pantry,Laundry,Entrance,Toilet," +
	"客厅,客廳,卧室,臥室,主卧,主臥,厨房,廚房,书房,書房,餐厅,餐廳,浴室,卫生间,阳台,陽台,走廊"

// roomIn finds the longest of the rooms that a folded name starts with.
func roomIn(name string, rooms map[string]string) (room string) {
	for i, r := range name + " " {
		if found, ok := rooms[name[:i]]; ok && (r == ' ' || unicode.Is(unicode.Han, r)) {
			room = found
		}
	}
	return room
}
