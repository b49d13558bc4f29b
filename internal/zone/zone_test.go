package zone

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/peep/internal/rig"
)

func TestTableAgreesWithGosDatabase(t *testing.T) {
	database, err := zip.OpenReader(filepath.Join(strings.TrimSpace(rig.Run(t, "go", "env", "GOROOT")), "lib/time/zoneinfo.zip"))
	rig.Check(t, err)
	defer database.Close()
	for _, f := range database.File {
		file, err := fs.ReadFile(database, f.Name)
		rig.Check(t, err)
		want, err := time.LoadLocationFromTZData(f.Name, file)
		rig.Check(t, err)
		got := fromTable(f.Name)
		if got == nil {
			t.Fatalf("%s is missing: run go generate ./internal/zone", f.Name)
		}
		for at := time.Date(2020, 1, 2, 0, 0, 0, 0, want); at.Year() < 2090; {
			for _, moment := range []time.Time{at.Add(-time.Second), at, at.Add(500 * time.Hour)} {
				const layout = time.RFC3339 + " MST"
				if ours := moment.In(got); ours.Format(layout) != moment.Format(layout) || ours.IsDST() != moment.IsDST() {
					t.Fatalf("%s has %v for %v: run go generate ./internal/zone", f.Name, ours, moment)
				}
			}
			_, end := at.ZoneBounds()
			if at = at.AddDate(0, 5, 0); end.After(at.AddDate(0, -5, 1)) && end.Before(at) {
				at = end
			}
		}
	}
}

func TestANameInAnyLetterCase(t *testing.T) {
	loc, err := Load("america/new_york")
	rig.Check(t, err)
	rig.Equal(t, time.Date(2030, 1, 1, 0, 0, 0, 0, loc).Format("MST"), "EST")
}

func TestUnknownNames(t *testing.T) {
	for _, name := range []string{"Paris", "Europe/Pari", "Code", "UTC0"} {
		_, err := Load(name)
		rig.Equal(t, err != nil, true)
	}
}
