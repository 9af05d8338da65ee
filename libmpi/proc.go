package libmpi

import (
	"errors"
	"sync/atomic"
)

// A Proc describes a procedure of the library. Its symbols are resolved on first use.
type Proc struct {
	Name string
	// Large names the form that takes counts past 2^31, if there is one.
	Large string
	// When is the phases in which it may be called; zero means [Running].
	When Phase
	// Async says that the library goes on using the arguments' memory after the call.
	Async bool

	fn, largeFn atomic.Uintptr
}

// resolve returns the procedure's address, or zero if the library lacks it.
func (p *Proc) resolve() uintptr {
	if fn := p.fn.Load(); fn != 0 {
		return fn
	}
	if p.Large != "" {
		p.largeFn.Store(lib.Symbol(p.Large))
	}
	p.fn.Store(lib.Symbol(p.Name))
	return p.fn.Load()
}

func (p *Proc) unsupported() *Error {
	e := newError(p.Name, ErrUnsupportedOperation, "%s does not have this procedure", lib.Path)
	e.cause = errors.ErrUnsupported
	return e
}

// A cell is the storage behind one argument that is passed by reference.
type cell int64

func (v cell) int() int { return int(int32(v)) }

// ask calls p for the run time's own ends: with the given words, then outs
// outputs. No phase is checked and no error handler runs.
func ask(p *Proc, outs int, words ...uintptr) (results [5]cell, err error) {
	c := open(p)
	copy(c.arg[:], words)
	for i := range outs {
		c.Out(len(words) + i)
	}
	c.Invoke()
	copy(results[:], c.cell[len(words):])
	return results, c.close()
}

// askByRef calls a procedure whose one argument is a handle by reference.
func askByRef(p *Proc, raw uintptr) error {
	c := open(p)
	c.ref(0, cell(raw))
	c.Invoke()
	return c.close()
}

// ask is the function ask inside a call, which fails with it.
func (c *Call) ask(p *Proc, outs int, words ...uintptr) (results [5]cell) {
	if c.err == nil {
		var err error
		results, err = ask(p, outs, words...)
		c.failWith(err)
	}
	return results
}
