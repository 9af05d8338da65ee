package syntax

import (
	"regexp"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/format"
)

const names = `\w+(?:(?:, and |, | and )\w+)*`

var (
	statementStart = regexp.MustCompile(`^(?:\W+ )?(` + names + `)(?: of (` + names + `))? ?:(.*)$`)
	nameSeparator  = regexp.MustCompile(`, and |, | and `)
)

// Statements reads items of the form "a, b of MPI_X: phrase; phrase.", and returns other text as slips.
func Statements(blocks []format.Block) (statements []ir.Statement, slips []ir.Diagnostic) {
	for _, block := range blocks {
		for _, item := range items(block) {
			pos := item.Lines[0].Pos
			parts := statementStart.FindStringSubmatch(strings.ReplaceAll(item.Text(), "`", ""))
			if parts == nil {
				slips = append(slips, ir.Diagnostic{Pos: pos, Message: `an item of PROPERTIES has the form "name: phrase; phrase"`})
				continue
			}
			s := ir.Statement{Subjects: nameSeparator.Split(parts[1], -1), Pos: pos}
			if parts[2] != "" {
				s.Of = nameSeparator.Split(parts[2], -1)
			}
			for phrase := range strings.SplitSeq(strings.TrimSuffix(parts[3], "."), ";") {
				s.Phrases = append(s.Phrases, strings.TrimSpace(phrase))
			}
			statements = append(statements, s)
		}
	}
	return statements, slips
}

// items divides a block that may hold several: a new one starts after a full stop.
func items(block format.Block) (found []format.Block) {
	start := 0
	for i, line := range block.Lines {
		if i == len(block.Lines)-1 || strings.HasSuffix(strings.TrimSpace(line.Text), ".") {
			found, start = append(found, format.Block{Lines: block.Lines[start : i+1]}), i+1
		}
	}
	return found
}
