// Package syntax parses what a page declares: C and C++ prototypes, Fortran
// interfaces, parameter lists and the lines of NAME. It sees blocks of text and
// does not know which format they came from.
package syntax

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/format"
)

// maxTokens bounds one parameter list. The longest in MPI has under 100.
const maxTokens = 512

var mpiName = regexp.MustCompile(`^(?:[A-Za-z_]*MPI(?:X|CH|O|R)?|mpix?)_\w`)

// IsMPIName reports whether name has a prefix such as MPI_, MPIX_ or OMPI_.
func IsMPIName(name string) bool {
	return (strings.Contains(name, "MPI") || strings.HasPrefix(name, "mpi")) && mpiName.MatchString(name)
}

// Declarations gathers what the syntax sections of one page declare, in order.
type Declarations struct {
	C            []*ir.Procedure
	Fortran, F08 []*ir.Subroutine
	CXX          []ir.Method
	Slips        []ir.Diagnostic

	// cNames has the lower-case name of each C prototype.
	cNames map[string]bool
}

// Len counts the declarations.
func (d *Declarations) Len() int { return len(d.C) + len(d.Fortran) + len(d.F08) + len(d.CXX) }

// A scanner walks over text in which declarations may stand among prose.
type scanner struct {
	*Declarations
	tokens
	// language is what the last heading, #include or USE announced, if anything.
	language ir.Syntax
}

// Scan adds the declarations in blocks. The language is the one that their
// heading names, or empty; the text itself has the last word.
func (d *Declarations) Scan(blocks []format.Block, language ir.Syntax) {
	if d.cNames == nil {
		d.cNames = map[string]bool{}
	}
	s := scanner{d, tokenize(blocks), language}
	for i := 0; i < len(s.tokens); {
		if next := s.statement(i); next > i {
			i = next
			continue
		}
		for i++; i < len(s.tokens) && !s.tokens[i].first; {
			i++
		}
	}
}

// statement reads what starts at i and returns where it ends, or i if it is
// nothing that we know. So do the other methods that take an index.
func (s *scanner) statement(i int) int {
	for _, parse := range [...]func(*scanner, int) int{(*scanner).marker, (*scanner).prototype, (*scanner).subroutine} {
		if next := parse(s, i); next > i {
			return next
		}
	}
	return i
}

// marker reads a statement or a label that announces a language.
func (s *scanner) marker(i int) int {
	t, next := s.at(i), s.at(i+1)
	switch {
	case t.text == ";":
		return i + 1
	case t.text == cInclude:
		if s.language != ir.CXX {
			s.language = ir.C
		}
		return i + 1
	case t.text == "C" && next.text == ":":
		s.language = ir.C
		return i + 2
	case t.is("fortran") && next.text == ":":
		s.language = ir.Fortran
		return i + 2
	case t.is("use") && strings.HasPrefix(strings.ToLower(next.text), "mpi"):
		if strings.Contains(strings.ToLower(next.text), "f08") {
			s.language = ir.F08
		} else if s.language != ir.F08 || next.is("mpi") && len(s.F08) > 0 {
			s.language = ir.Fortran
		}
		return i + 2
	case t.is("include") && next.text == junk:
		for end := i + 2; end < i+16; end++ {
			if s.at(end).text == "h" {
				s.language = ir.Fortran
				for end++; s.at(end).text == junk; {
					end++
				}
				return end
			}
		}
	}
	return i
}

func (s *scanner) inFortran() bool { return s.language == ir.Fortran || s.language == ir.F08 }

// arguments returns what stands in the parentheses that open at i, and where
// they end. If they never close, the list ends with its block or where
// Fortran's declarations begin.
func (s *scanner) arguments(open int) (list tokens, next int, closed bool) {
	if end := s.closing(open); end >= 0 {
		return s.tokens[open+1 : end], end + 1, true
	}
	end := open + 1
	for ; end < min(len(s.tokens), open+maxTokens); end++ {
		if t := s.at(end); t.gap || t.first && s.startsType(end) || t.text == "(" {
			break
		}
	}
	return s.tokens[open+1 : end], end, false
}

func (s *scanner) slip(at token, message string, args ...any) {
	s.Slips = append(s.Slips, ir.Diagnostic{Pos: *at.pos, Message: fmt.Sprintf(message, args...)})
}
