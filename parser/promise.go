package parser

import (
	"regexp"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/syntax"
)

// A promise is a sign that a page means to declare a procedure. One that is not
// kept tells a broken page from a file about something else, whatever its name.
type promise struct {
	name string
	pos  ir.Pos
}

// prototypeStart matches what is left of most prototypes that cannot be read: a
// type and a name, and then neither the end of a variable nor of a field.
var prototypeStart = regexp.MustCompile(`^\s*(?:int|void|double|\w+_\w+)[\s*]+(\w+)(?:\s*$|\s*\(|\s+\w)`)

// promises finds the MPI names that NAME lists, and those that begin a prototype in SYNTAX.
func (d document) promises() (found []promise) {
	for _, summary := range syntax.Summaries(d.about(preamble, naming).blocks()) {
		for _, name := range summary.Names {
			if isProcedureName(name) && (summary.Text != "" || len(d) > 1) {
				found = append(found, promise{name, summary.Pos})
			}
		}
	}
	for _, block := range d.about(declaring).blocks() {
		for _, line := range block.Lines {
			if !strings.Contains(line.Text, "MPI") {
				continue
			}
			if match := prototypeStart.FindStringSubmatch(line.Text); match != nil && isProcedureName(match[1]) {
				found = append(found, promise{match[1], line.Pos})
			}
		}
	}
	return found
}

// isProcedureName leaves out constants, and the mpi_ of libraries for multi-precision integers.
func isProcedureName(name string) bool {
	return syntax.IsMPIName(name) && name != strings.ToLower(name) && name != strings.ToUpper(name)
}
