package libmpi

import (
	"errors"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
)

// Resolve returns the procedure's address, or zero if the library lacks it.
func Resolve(p *proc.Proc) uintptr {
	if fn := p.Address.Load(); fn != 0 {
		return fn
	}
	if p.Large != "" {
		p.LargeAddress.Store(find(p, p.Large))
	}
	p.Address.Store(find(p, p.Name))
	return p.Address.Load()
}

// find looks up one of a procedure's two forms.
func find(p *proc.Proc, name string) uintptr {
	address := Library.Symbol(name)
	if packedStack {
		noteWidths(p, address, name == p.Large)
	}
	return address
}

// Unsupported is the error of a procedure that the library lacks.
func Unsupported(p *proc.Proc) *errs.Error {
	e := errs.New(p.Name, errs.ErrUnsupportedOperation, "%s does not have this procedure", Library.Path)
	errs.SetCause(e, errors.ErrUnsupported)
	return e
}

// A Cell is the storage behind one argument that is passed by reference.
type Cell int64

// Int reads a C int.
func (v Cell) Int() int { return int(int32(v)) }

// Ask calls p for the run time's own ends: with the given words, then outs
// outputs. No phase is checked and no error handler runs.
func Ask(p *proc.Proc, outs int, words ...uintptr) (results [5]Cell, err error) {
	c := BeginInternal(p)
	copy(c.Arg[:], words)
	for i := range outs {
		c.Out(len(words) + i)
	}
	c.Invoke()
	copy(results[:], c.Cell[len(words):])
	return results, c.EndInternal()
}

// AskByRef calls a procedure whose one argument is a handle by reference.
func AskByRef(p *proc.Proc, raw uintptr) error {
	c := BeginInternal(p)
	c.Ref(0, Cell(raw))
	c.Invoke()
	return c.EndInternal()
}

// Ask is the function ask inside a call, which fails with it.
func (c *Call) Ask(p *proc.Proc, outs int, words ...uintptr) (results [5]Cell) {
	if c.Err == nil {
		var err error
		results, err = Ask(p, outs, words...)
		c.FailWith(err)
	}
	return results
}

// admit says why p cannot be called now, if it cannot.
func admit(p *proc.Proc) *errs.Error {
	if err := Load(); err != nil {
		e := errs.New(p.Name, errs.ErrOther, "%v", err)
		errs.SetCause(e, err)
		return e
	}
	switch {
	case phase.Allows(p.When):
		return nil
	case Resolve(p) == 0:
		return Unsupported(p)
	case p.When&proc.Tools != 0:
		return errs.New(p.Name, errs.ErrToolsNotInitialized, "the tools interface is not initialized; call mpit.InitThread first")
	case shutOut():
		return errs.New(p.Name, errs.ErrOther, "called during Finalize")
	case ender.Load() != 0 && phase.In(proc.Running):
		return nil
	case finalized.Load():
		return errs.New(p.Name, errs.ErrOther, "called after Finalize")
	case joinForeignWorld():
		return nil
	}
	return errs.New(p.Name, errs.ErrOther, "called before Init; use mpi.Main or call Init first")
}
