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
	version, _, _ := strings.Cut(lib.version, ",")
	fmt.Fprintf(w, "## %s\n\n%s; mpi4py: %s.\n", lib.name, strings.Join(strings.Fields(version), " "), lib.mpi4py)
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
