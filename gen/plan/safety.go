package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/mpigen/mpigen/gen/rules"
	"github.com/mpigen/mpigen/ir"
)

var describesArray = regexp.MustCompile(`(?i)\b(array|list|vector) of\b|\barray\)`)

// checkSafety refuses an unknown procedure whose use of memory the rules would have to guess.
func (p *procedure) checkSafety() error {
	if p.Facts.Get(ir.Result) == "" {
		return fmt.Errorf("it returns %q, not an error code, and its page does not say what that is", p.Returns)
	}
	has := func(test func(rules.Param) bool) bool { return slices.ContainsFunc(p.params, test) }
	pointToPoint := has(func(s rules.Param) bool {
		return s.Facts.Get(ir.Kind) == "destination" || s.Facts.Get(ir.Kind) == "source"
	})
	involvesOthers := !pointToPoint && has(func(s rules.Param) bool { return s.Base == "Comm" || s.Base == "Win" })
	for _, u := range p.uses {
		if u.Guess != "" && involvesOthers {
			return errors.New(u.Guess)
		}
		for _, i := range u.Takes {
			if err := p.checkParam(u, i); err != nil {
				return err
			}
		}
		if p.MakesRequest() && len(u.Out) > 0 && !slices.ContainsFunc(u.Takes, func(i int) bool { return p.params[i].Base == "Request" }) {
			return errors.New("it may write an output after it has returned")
		}
	}
	return nil
}

func (p *procedure) checkParam(u rules.Use, i int) error {
	switch s, alone := p.params[i], len(u.Takes) == 1 && p.params[i].Facts.Get(ir.Role) == ""; {
	case s.Direction != ir.In && s.Suffix == "*" && s.Facts.Get(ir.Length) == "" && describesArray.MatchString(p.Params[i].Doc):
		return errors.New("its page speaks of an output array, and does not say how long that is")
	case alone && (s.Base == "Errhandler" || s.Base == "Op"):
		return errors.New("it takes an error handler or an operation, and its page does not say on what it uses that")
	case p.fortranArg(i).Asynchronous && !p.MakesRequest() && s.Facts.Get(ir.Kept) == "":
		return errors.New("it keeps a buffer, and its page does not say for how long")
	}
	return nil
}
