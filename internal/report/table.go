package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

var columns = []string{"site", "call", "ranks", "calls", "bytes", "least", "mean", "most", "waited for"}

func (row *Row) cells() []string {
	waitedFor := ""
	if row.WaitedFor >= 0 {
		waitedFor = rankList([]int{row.WaitedFor})
	}
	return []string{
		row.Place(), row.Name, strconv.Itoa(row.Ranks), strconv.FormatInt(row.Calls, 10), byteText(row.Bytes),
		timeText(row.Least), timeText(row.Mean), timeText(row.Most), waitedFor,
	}
}

// Summary is one line about the whole job.
func (r *Report) Summary() string {
	var longest, total, inMPI time.Duration
	for _, rank := range r.Ranks {
		longest, total, inMPI = max(longest, rank.Total), total+rank.Total, inMPI+rank.InMPI
	}
	return fmt.Sprintf("%d of %d ranks, %s, %.0f%% of it in MPI", len(r.Ranks), r.Size, timeText(longest), 100*float64(inMPI)/float64(max(total, 1)))
}

// WriteTable writes the summary and the rows as text.
func (r *Report) WriteTable(w io.Writer) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\n\n%s\n", r.Summary(), strings.Join(columns, "\t"))
	for _, row := range r.Rows {
		fmt.Fprintln(table, strings.Join(row.cells(), "\t"))
	}
	_ = table.Flush() // a Builder does not fail
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

// scaled writes a value with three digits, in the unit that suits it.
func scaled(value float64, units ...string) string {
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	if value >= 999.5 {
		return fmt.Sprintf("%.0f %s", value, units[0])
	}
	return fmt.Sprintf("%.3g %s", value, units[0])
}

func timeText(d time.Duration) string { return scaled(float64(d), "ns", "µs", "ms", "s") }
func byteText(n int64) string         { return scaled(float64(n), "B", "kB", "MB", "GB", "TB") }

func rankList(ranks []int) string {
	const shown = 8
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(ranks[:min(len(ranks), shown)]), "[]"), " ", ", ")
	switch {
	case len(ranks) == 1:
		return "rank " + list
	case len(ranks) > shown:
		list += fmt.Sprintf(" and %d more", len(ranks)-shown)
	}
	return "ranks " + list
}

// printable keeps a name from a trace from steering a terminal, or breaking a row.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
