package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/mpigen/mpigen/bench/internal/protocol"
)

func (lib *library) print(w io.Writer) {
	if len(lib.multiple.rows()) == 0 {
		return
	}
	fmt.Fprintf(w, "## %s\n\n%v\n", lib.name, lib)
	fmt.Fprint(w, "Ratios are of times: the median of the rounds, and their range.\n\n")
	printTable(w, lib.multiple, "mpi4py ÷ ours", func(r row) ratio { return r.sides[protocol.Python].over(r.series) })
	if len(lib.serialized) > 0 {
		fmt.Fprintf(w, "### %s, all sides at MPI_THREAD_SERIALIZED\n\n", lib.name)
		printTable(w, lib.serialized, "ours ÷ ours at MULTIPLE", func(r row) ratio {
			return r.over(lib.multiple.find(r.Label).sides[r.side])
		})
	}
}

func printTable(w io.Writer, t table, heading string, last func(row) ratio) {
	fmt.Fprintf(w, "| Case | ns/op | allocs/op | ours ÷ cgo | ours ÷ C | %s |\n|---|--:|--:|--:|--:|--:|\n", heading)
	for _, r := range t.rows() {
		time, decimals := r.median(nanoseconds), 0
		if time < 100 {
			decimals = 1
		}
		fmt.Fprintf(w, "| %v | %.*f | %v | %v | %v | %v |\n", r, decimals, time, r.allocations(),
			r.over(r.sides[protocol.Cgo]), r.over(r.sides[protocol.C]), last(r))
	}
	fmt.Fprintln(w)
}

func (lib *library) String() string {
	version, _, _ := strings.Cut(lib.version, ",")
	return fmt.Sprintf("%s; mpi4py: %s.", strings.Join(strings.Fields(version), " "), lib.mpi4py)
}

// printApart has three columns for each library.
func printApart(w io.Writer, libraries []*library) {
	if len(libraries[0].apart.rows()) == 0 {
		return
	}
	fmt.Fprint(w, "## Each side in its own launch\n\n")
	heading := "| Case |"
	for _, lib := range libraries {
		fmt.Fprintf(w, "- %s: %v\n", lib.name, lib)
		heading += " " + lib.name + ", µs | ours ÷ C | mpi4py ÷ ours |"
	}
	fmt.Fprintf(w, "\n%s\n|---|%s\n", heading, strings.Repeat("--:|", 3*len(libraries)))
	for k, r := range libraries[0].apart.rows() {
		fmt.Fprintf(w, "| %v |", r)
		for _, lib := range libraries {
			r := lib.apart.rows()[k]
			fmt.Fprintf(w, " %.1f | %v | %v |", r.median(nanoseconds)/1e3, timeOver(protocol.C)(r), speedOver(protocol.Python)(r))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w)
}
