package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/mpigen/mpigen/ir"
)

var describesArray = regexp.MustCompile(`(?i)\b(array|list|vector) of\b|\barray\)`)

// checkSafety refuses an unknown procedure whose use of memory the rules would have to guess.
func (p *procedure) checkSafety() error {
	buffers := 0
	for _, u := range p.uses {
		if u.blind {
			buffers++
		}
	}
	has := func(test func(shape) bool) bool { return slices.ContainsFunc(p.shapes, test) }
	pointToPoint := has(func(s shape) bool { return s.name == "dest" || s.name == "source" })
	switch {
	case p.Returns != "int":
		return fmt.Errorf("it returns %q, not an error code", p.Returns)
	case slices.ContainsFunc(p.Params, func(param ir.Param) bool { return param.Direction != ir.In && describesArray.MatchString(param.Doc) }):
		return errors.New("its page speaks of an output array, and does not say how long that is")
	case has(func(s shape) bool { return s.base == "Errhandler" || s.base == "Op" }):
		return errors.New("it takes an error handler or an operation, and its page does not say on what it uses that")
	case buffers > 0 && !pointToPoint && has(func(s shape) bool { return s.base == "Comm" || s.base == "Win" }):
		return errors.New("its page does not say how much of its buffers the other processes use")
	case buffers > 0 && !p.makesRequest() && p.F08 != nil && slices.ContainsFunc(p.F08.Args, func(a ir.Arg) bool { return a.Asynchronous }):
		return errors.New("it keeps a buffer, and no request says for how long")
	case p.makesRequest() && slices.ContainsFunc(p.uses, func(u use) bool { return len(u.out) > 0 && !p.takesRequest(u) }):
		return errors.New("it may write an output after it has returned")
	}
	return nil
}

func (p *procedure) takesRequest(u use) bool {
	return slices.ContainsFunc(u.positions(), func(i int) bool { return p.shapes[i].base == "Request" })
}
