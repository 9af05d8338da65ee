package proc

import "sync/atomic"

// A Proc describes a procedure of the library.
type Proc struct {
	Name string
	// Large names the form that takes counts past 2^31, if there is one.
	Large string
	// When is the phases in which it may be called; zero means [Running].
	When Phase
	// Async says that the library goes on using the arguments' memory after the call, so that the
	// call must pin it. What is kept for an epoch is pinned by its window, and does not count.
	Async bool
	// Collective says that all processes of a group call it, and Local that it waits for none.
	Collective, Local bool
	// Persistent says that its request does nothing until it is started.
	Persistent bool
	// Params are the C parameters in order.
	Params []Param

	// Address and LargeAddress are where the run time found the two forms. They are zero until first use.
	Address, LargeAddress atomic.Uintptr
}

// A Phase is a set of the stretches of a process's life in which calls are legal.
// Libraries abort or crash on a call outside them, so it must not reach them.
type Phase uint32

// The phases.
const (
	// Running lasts from Init to Finalize, and while a session is open.
	Running Phase = 1 << iota
	// Early also covers the time before that, on libraries that have sessions.
	Early
	// Tools lasts while the tools interface is initialized.
	Tools
	// Always needs only a library.
	Always
)
