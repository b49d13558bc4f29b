// Package zone finds a time zone even on a system with no zone files. Its own table has every zone from 2020 on, in a
// fifteenth of the room that time/tzdata takes for all of history.
package zone

import (
	_ "embed"
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:generate go run ./gen zones.txt

// A line has three columns: a zone's names, its POSIX rule, and the changes that came before the rule, as
// "second,offset,summer,abbreviation".
//
//go:embed zones.txt
var table string

// Load is [time.LoadLocation], with the table behind the system's files. A name may be in any letter case.
func Load(name string) (*time.Location, error) {
	if tz := strings.TrimPrefix(os.Getenv("TZ"), ":"); name == "Local" && tz != "" && time.Local.String() == "UTC" {
		if loc := fromTable(tz); loc != nil { // time.Local did not find it
			return loc, nil
		}
	}
	loc, err := time.LoadLocation(name)
	if err == nil {
		return loc, nil
	} else if proper := spell(name); proper != name {
		return Load(proper)
	} else if loc := fromTable(name); loc != nil {
		return loc, nil
	}
	return nil, err
}

// spell gives a name the capitals that it has in the table.
func spell(name string) string {
	for word := range strings.FieldsSeq(table) {
		if strings.EqualFold(word, name) {
			return word
		}
	}
	return name
}

func fromTable(name string) *time.Location {
	for line := range strings.Lines(table) {
		if columns := strings.Split(line, "\t"); len(columns) == 3 && slices.Contains(strings.Fields(columns[0]), name) {
			loc, _ := time.LoadLocationFromTZData(name, tzif(columns[1], strings.Fields(columns[2]))) // a test loads every line
			return loc
		}
	}
	return nil
}

// tzif writes a zone file of version 2 (RFC 8536), the only form in which package time takes a zone.
func tzif(rule string, changes []string) []byte {
	var times, indices, names []byte
	var kinds []string
	for _, change := range changes {
		f := strings.Split(change, ",")
		second, _ := strconv.ParseInt(f[0], 10, 64)
		offset, _ := strconv.Atoi(f[1])
		if !strings.Contains(string(names), f[3]+"\x00") {
			names = append(names, f[3]+"\x00"...)
		}
		kind := string(append(binary.BigEndian.AppendUint32(nil, uint32(offset)), f[2][0]-'0', byte(strings.Index(string(names), f[3]+"\x00"))))
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
		times = binary.BigEndian.AppendUint64(times, uint64(second))
		indices = append(indices, byte(slices.Index(kinds, kind)))
	}
	header := func(counts ...int) []byte {
		h := append([]byte("TZif2"), make([]byte, 15+3*4)...)
		for _, n := range counts {
			h = binary.BigEndian.AppendUint32(h, uint32(n))
		}
		return h
	}
	return slices.Concat(header(0, 0, 0), header(len(indices), len(kinds), len(names)),
		times, indices, []byte(strings.Join(kinds, "")), names, []byte("\n"+rule+"\n"))
}
