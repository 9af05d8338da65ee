package observe

import (
	"strings"
	"sync"

	"github.com/mpigen/mpigen/libmpi/proc"
)

// A Shape says where a procedure has the parameters that tools look at. A position is -1 if there is none.
type Shape struct {
	*proc.Proc
	// Short is the name without "MPI_".
	Short string
	// In is the first buffer that the library reads, and Out the first that it writes. They may be one.
	In, Out                     Side
	Dest, SendTag               int
	Source, RecvTag             int
	Root, Op, Group, Comm       int
	Status, Flag, Index         int
	MakesRequest, MakesMessage  bool
	TakesRequests, TakesMessage bool
	// Peeks says that it tells of requests and leaves them as they are.
	Peeks bool
	// Frees says that it frees a communicator, a window or a file.
	Frees bool
	// Finalizes says that it ends the world.
	Finalizes bool
	// Partitioned messages are matched apart from all others.
	Partitioned bool
}

// A Side is a buffer, with its count and its datatype.
type Side struct{ Buffer, Count, Type int }

// Has reports whether the parameter at a position has a flag.
func (s *Shape) Has(position int, flag proc.Flags) bool {
	return position >= 0 && s.Params[position].Flags&flag != 0
}

// Waits reports whether a call may wait for another process.
func (s *Shape) Waits() bool { return !s.Local && !s.MakesRequest }

// Standard reports whether the procedure is the standard's. What an extension does is not known.
func (s *Shape) Standard() bool { return strings.HasPrefix(s.Name, "MPI_") }

var shapes sync.Map // by *proc.Proc

func shapeOf(p *proc.Proc) *Shape {
	if s, ok := shapes.Load(p); ok {
		return s.(*Shape)
	}
	s := newShape(p)
	if p.Address.Load() != 0 { // a conversion makes its descriptor anew each time
		shapes.Store(p, s)
	}
	return s
}

func newShape(p *proc.Proc) *Shape {
	none := Side{-1, -1, -1}
	s := &Shape{
		Proc: p, Short: strings.TrimPrefix(p.Name, "MPI_"), Finalizes: p.Name == "MPI_Finalize", In: none, Out: none,
		Dest: -1, SendTag: -1, Source: -1, RecvTag: -1, Root: -1, Op: -1, Group: -1, Comm: -1, Status: -1, Flag: -1, Index: -1,
	}
	for i, param := range p.Params {
		switch in, out := param.Flags&proc.In != 0, param.Flags&proc.Out != 0; {
		case param.Kind == proc.Buffer:
			s.addSide(i, in, out)
		case param.Kind == proc.Request && in:
			s.TakesRequests, s.Peeks = true, !out
		case param.Kind == proc.Message && in:
			s.TakesMessage = true
		case in && out:
			s.Frees = s.Frees || param.Kind == proc.Comm || param.Kind == proc.Win || param.Kind == proc.File
		case in:
			s.addInput(i, param.Kind)
		default:
			s.addOutput(i, param.Kind)
		}
	}
	s.Peeks = s.Peeks && s.Status >= 0
	return s
}

func (s *Shape) addInput(i int, kind proc.Kind) {
	switch {
	case kind == proc.Destination:
		s.Dest = i
	case kind == proc.Source:
		s.Source = i
	case kind == proc.Tag && s.Source >= 0:
		s.RecvTag = i
	case kind == proc.Tag:
		s.SendTag = i
	case kind == proc.Root:
		s.Root = i
	case kind == proc.Op:
		s.Op = i
	case kind == proc.Group:
		s.Group = i
	case kind == proc.Comm && s.Comm < 0:
		s.Comm = i
	}
}

func (s *Shape) addOutput(i int, kind proc.Kind) {
	switch kind {
	case proc.Status:
		s.Status = i
	case proc.Logical:
		s.Flag = i
	case proc.Integer:
		s.Index = i
	case proc.Request:
		s.MakesRequest = true
	case proc.Message:
		s.MakesMessage = true
	}
}

// addSide finds the count and the datatype after a buffer. In a reduction, two buffers share them.
func (s *Shape) addSide(buffer int, in, out bool) {
	side := Side{buffer, -1, -1}
	for i := buffer + 1; i < len(s.Params) && side.Type < 0; i++ {
		switch s.Params[i].Kind {
		case proc.Count:
			side.Count = i
		case proc.Datatype:
			side.Type = i
		case proc.Buffer, proc.Displacement:
		case proc.Integer:
			s.Partitioned = s.Persistent
			return
		default:
			return
		}
	}
	if in && s.In.Buffer < 0 && side.Type >= 0 {
		s.In = side
	}
	if out && s.Out.Buffer < 0 && side.Type >= 0 {
		s.Out = side
	}
}
