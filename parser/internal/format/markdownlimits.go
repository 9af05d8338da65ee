package format

import (
	"fmt"
	"strings"
)

const (
	// maxMarks bounds the marks of links, emphasis and nesting between two blank
	// lines, since goldmark's time grows with the square of their number.
	maxMarks = 1024
	// maxCells bounds the cells of a page's tables. goldmark fills each row up to
	// the width of its table, so a short text can stand for millions of them.
	maxCells = 16384
)

// checkMarkdownLimits refuses a page that would cost goldmark far more than its size.
func checkMarkdownLimits(lines []Line) error {
	var marks, columns, cells int
	for _, line := range lines {
		if line.Blank() {
			marks, columns = 0, 0
		}
		if marks += countMarks(line.Text); marks > maxMarks {
			return fmt.Errorf("the paragraph at line %d has more than the limit of %d marks ([, >, * and nested bullets)", line.Pos.Line, maxMarks)
		}
		bars := strings.Count(line.Text, "|")
		// Any line that could be the rule under a table's header is taken for one.
		if bars > 0 && strings.Contains(line.Text, "-") && strings.Trim(line.Text, " \t\v\f>|:-") == "" {
			columns = max(columns, bars+1)
		}
		if columns > 0 {
			cells += max(columns, bars)
		}
		if cells > maxCells {
			return fmt.Errorf("with line %d, the page's tables have more than the limit of %d cells", line.Pos.Line, maxCells)
		}
	}
	return nil
}

func countMarks(line string) (marks int) {
	for _, mark := range []string{"[", ">", "*"} {
		marks += strings.Count(line, mark)
	}
	if strings.ContainsAny(line, "+-.)") {
		bullets := line[:len(line)-len(strings.TrimLeft(line, " \t>+-*.)0123456789"))]
		marks += max(len(strings.Fields(bullets))-1, 0)
	}
	return marks
}
