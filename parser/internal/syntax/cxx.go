package syntax

import "github.com/mpigen/mpigen/ir"

// method finishes a C++ declaration, whose header the C parser has read up to i.
func (s *scanner) method(m ir.Method, i int) int {
	if t := s.at(i); t.text == "const" && (!t.first || !s.at(i+1).isName() || s.at(i+1).first) {
		m.Const, i = true, i+1
	}
	if s.at(i).text == "=" {
		i += 2
	}
	s.CXX = append(s.CXX, m)
	return i
}
