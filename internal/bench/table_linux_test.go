package bench

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

// A table has a row for each figure, and a column for each thing measured.
type table struct {
	rows, columns []string
	cells         map[[2]string]float64
	missed        int
}

func newTable() *table { return &table{cells: map[[2]string]float64{}} }

func (t *table) set(row, column string, value float64) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	t.cells[[2]string{row, column}] = value
}

// print writes Markdown, past the testing package, which would cut a benchmark's log short.
func (t *table) print() {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)
	defer w.Flush()
	fmt.Fprintf(w, "\n|\t| %s\t|\n|---%s\t|\n", strings.Join(t.columns, "\t| "), strings.Repeat("\t|---", len(t.columns)))
	for _, row := range t.rows {
		fmt.Fprint(w, "| ", row)
		for _, column := range t.columns {
			fmt.Fprint(w, "\t| ", strings.TrimSuffix(fmt.Sprintf("%.1f", t.cells[[2]string{row, column}]), ".0"))
		}
		fmt.Fprintln(w, "\t|")
	}
}

func (t *table) atMost(row, column string, budget float64) {
	got, measured := t.cells[[2]string{row, column}]
	verdict := "holds"
	if !measured || got > budget {
		verdict = "MISSED"
		t.missed++
	}
	fmt.Printf("%-6s  %s: %s is %.5g, of %.5g\n", verdict, column, row, got, budget)
}

func (t *table) halfOfPicoclaw(row string) {
	if theirs, measured := t.cells[[2]string{row, "picoclaw"}]; measured {
		t.atMost(row, "peep", theirs/2)
	} else {
		fmt.Printf("unknown peep: %s needs picoclaw in PEERS\n", row)
	}
}
