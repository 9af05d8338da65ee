package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"time"
)

//go:embed page.html.tmpl
var pageText string

var page = template.Must(template.New("page").Parse(pageText))

// Both charts plot in a square of this side, and leave the margins to the template.
const side = 400

// maxCells bounds the side of the matrix. Past it, a cell stands for several ranks.
const maxCells = 128

type (
	rectangle struct {
		X, Y, Width, Height, Opacity float64
		Class, Title                 string
	}
	tick struct {
		At   float64
		Text string
	}
	chart struct {
		Rectangles []rectangle
		X, Y       []tick
	}
	tableRow struct {
		Cells []string
		File  string
		// Share is the row's time against the costliest's, in percent.
		Share float64
	}
)

// WriteHTML writes a page that needs no other file and no script.
func (r *Report) WriteHTML(w io.Writer) error {
	var rows []tableRow
	for _, row := range r.Rows {
		rows = append(rows, tableRow{row.cells(), row.File, 100 * float64(row.Total) / float64(max(r.Rows[0].Total, 1))})
	}
	traffic, heaviest := r.trafficChart()
	return page.Execute(w, map[string]any{
		"Report": r, "Times": r.timeChart(), "Traffic": traffic, "Heaviest": heaviest, "Columns": columns, "Rows": rows,
	})
}

// rankTicks labels an axis on which each rank takes an equal part.
func rankTicks(ranks int) (ticks []tick) {
	step := 1
	for ranks > 8*step {
		step *= 2
	}
	for rank := 0; rank < ranks; rank += step {
		ticks = append(ticks, tick{(float64(rank) + 0.5) * side / float64(ranks), fmt.Sprint(rank)})
	}
	return ticks
}

func (r *Report) timeChart() chart {
	longest := time.Duration(1)
	for _, rank := range r.Ranks {
		longest = max(longest, rank.Total)
	}
	c := chart{Y: rankTicks(r.Size), X: []tick{{0, "0"}, {side / 2, timeText(longest / 2)}, {side, timeText(longest)}}}
	pitch, scale := side/float64(r.Size), side/float64(longest)
	height := pitch
	if pitch >= 8 {
		height *= 0.7
	}
	for _, rank := range r.Ranks {
		computing := rank.Total - rank.InMPI
		title := fmt.Sprintf("rank %d: %s computing, %s in MPI", rank.Number, timeText(computing), timeText(rank.InMPI))
		y := float64(rank.Number)*pitch + (pitch-height)/2
		c.Rectangles = append(c.Rectangles,
			rectangle{0, y, float64(computing) * scale, height, 1, "computing", title},
			rectangle{float64(computing) * scale, y, float64(rank.InMPI) * scale, height, 1, "mpi", title})
	}
	return c
}

// trafficChart also returns the bytes of its darkest cell.
func (r *Report) trafficChart() (c chart, heaviest string) {
	group := (r.Size + maxCells - 1) / maxCells
	var cells [maxCells][maxCells]int64
	var most int64
	for route, bytes := range r.Traffic {
		cell := &cells[int(route.From)/group][int(route.To)/group]
		*cell += bytes
		most = max(most, *cell)
	}
	name := func(cell int) string {
		if group == 1 {
			return fmt.Sprint("rank ", cell)
		}
		return fmt.Sprintf("ranks %d–%d", cell*group, min((cell+1)*group, r.Size)-1)
	}
	c.X, c.Y = rankTicks(r.Size), rankTicks(r.Size)
	pitch := side * float64(group) / float64(r.Size)
	for from := range cells {
		for to, bytes := range cells[from] {
			if x, y := float64(to)*pitch, float64(from)*pitch; bytes > 0 {
				title := fmt.Sprintf("%s to %s: %s", name(from), name(to), byteText(bytes))
				c.Rectangles = append(c.Rectangles,
					rectangle{x, y, min(pitch, side-x), min(pitch, side-y), 0.2 + 0.8*float64(bytes)/float64(most), "bytes", title})
			}
		}
	}
	return c, byteText(most)
}
