package libmpi

import (
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/pin"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/wait"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// The thread levels of the standard that we ask for. Goroutines move between
// threads, so the lower two would not be true of any Go program.
const (
	ThreadSerialized = std.ThreadSerialized
	ThreadMultiple   = std.ThreadMultiple
)

var (
	// lifecycle orders the starts and ends of the world and of sessions.
	lifecycle struct {
		sync.Mutex
		world    bool
		sessions int
		// foreign says that C or Fortran code initialized the world.
		foreign bool
		// cannotRestart says that MPI has ended, in a library that crashes if it starts again.
		cannotRestart bool
	}
	finalizing, finalized atomic.Bool

	commWorld = As[Comm](predefined["MPI_COMM_WORLD"])
	commSelf  = As[Comm](predefined["MPI_COMM_SELF"])
)

// InvokeKeepingSignals is Invoke for procedures in which libraries install signal handlers.
func (c *Call) InvokeKeepingSignals() (ok bool) {
	if c.Err == nil {
		loader.KeepSignals(func() { ok = c.Invoke() })
	}
	return ok
}

// Init initializes the world at the highest thread level.
func Init() error {
	_, err := InitThread(ThreadMultiple)
	return err
}

// InitThread initializes the world, or joins one that other code has initialized.
func InitThread[Level ~int](required Level) (provided Level, err error) {
	starter.Store(caller.Current())
	adoptOwnCall()
	c := Begin(&std.InitThread)
	c.Enum(2, enums.ThreadLevel, int(required))
	c.Null(0)
	c.Null(1)
	c.Enum(2, enums.ThreadLevel, max(int(required), ThreadSerialized))
	c.Out(3)
	if c.Err == nil {
		provided = Level(c.startWorld())
	}
	return provided, c.End()
}

func (c *Call) startWorld() (provided int) {
	lifecycle.Lock()
	defer lifecycle.Unlock()
	switch {
	case finalized.Load() || asks(&std.Finalized):
		c.Fail(errs.ErrOther, "MPI cannot be initialized again after Finalize")
	case lifecycle.cannotRestart:
		c.refuseRestart()
	case lifecycle.world && !lifecycle.foreign:
		c.Fail(errs.ErrOther, "MPI is already initialized")
	case lifecycle.world:
	case startedElsewhere():
		c.FailWith(openWorld(true))
	case startOnMainThread(func() bool { return Library.StartWorld(c.Invoke) }):
		c.FailWith(openWorld(false))
		if err := Library.CheckWorld(commWorld.Size); err != nil {
			c.Fail(errs.ErrOther, "%v", err)
		}
	}
	return enums.ThreadLevel.ToStandard(c.Ask(&std.QueryThread, 1)[0].Int())
}

func (c *Call) refuseRestart() {
	c.Fail(errs.ErrOther, "%s cannot start again after Finalize or the end of its last session; keep one session open", Library.Version)
}

func asks(p *proc.Proc) bool {
	flag, err := Ask(p, 1)
	return err == nil && flag[0].Int() != 0
}

// startedElsewhere reports whether other code has initialized the world, given that we have not.
func startedElsewhere() bool {
	misleading := (lifecycle.sessions > 0 || lifecycle.cannotRestart) && workaround.SessionCountsAsInit.On()
	return !misleading && asks(&std.Initialized)
}

// joinForeignWorld reports whether a world is running, after looking for one that other code began.
func joinForeignWorld() bool {
	lifecycle.Lock()
	defer lifecycle.Unlock()
	return lifecycle.world || startedElsewhere() && !asks(&std.Finalized) && openWorld(true) == nil
}

func openWorld(foreign bool) error {
	Library.Begin()
	level, err := Ask(&std.QueryThread, 1)
	if err != nil {
		return err
	}
	if enums.ThreadLevel.ToStandard(level[0].Int()) < ThreadMultiple {
		TakeTurns()
	}
	for _, predefined := range []*Comm{commWorld, commSelf} {
		if err := predefined.describe(); err != nil {
			return err
		}
		if foreign {
			err = predefined.adoptHandler()
		} else {
			err = predefined.Install(initialHandler())
		}
		if err != nil {
			return err
		}
		predefined.SetState(uint32(KindComm))
	}
	if bound, found := worldAttr("MPI_TAG_UB"); found {
		tagBound = uint(bound)
	}
	lifecycle.world, lifecycle.foreign = true, foreign
	phase.Enter(proc.Running)
	if observer != nil {
		observer.Opened(foreign)
	}
	if err := watchForFinalize(); err != nil || foreign || guard == nil {
		return err
	}
	return guard.WorldOpened()
}

// initialHandler is the handler that the predefined communicators start with.
func initialHandler() *errhandler {
	if name := Library.InitialErrhandler(); name != "" {
		return As[errhandler](predefined[name])
	}
	return errorsReturn
}

// watchForFinalize learns of a Finalize by other code as MPI intends: from the
// deletion of an attribute on MPI_COMM_SELF.
func watchForFinalize() error {
	c := BeginInternal(&std.CommCreateKeyval)
	c.Arg[0], c.Arg[1], c.Arg[3] = onNoCopy.Entry(), onFinalize.Entry(), 0
	c.Out(2)
	if c.Invoke() {
		c.Ask(&std.CommSetAttr, 0, commSelf.Raw, uintptr(c.GotInt(2)), 0)
		c.FailWith(AskByRef(&std.CommFreeKeyval, uintptr(c.GotInt(2))))
	}
	return c.EndInternal()
}

// Finalize ends the world.
func Finalize() error {
	if guard != nil && mainThread != nil {
		return guard.UnlessUnwinding(std.Finalize.Name, finalize)
	}
	return finalize()
}

func finalize() error {
	c := Begin(&std.Finalize)
	if c.Usable(KindComm, Handle{&commWorld.Object}) != nil && c.Err == nil {
		if finalizing.Swap(true) {
			c.Fail(errs.ErrOther, "Finalize is already under way")
		} else {
			c.TellObserver() // on the caller's goroutine
			onMainThread(func() bool {
				clearLibrary()
				return c.InvokeKeepingSignals()
			})
			closeWorld(Library.Close)
		}
	}
	return c.End()
}

// endsLast reports whether the world or session that is about to end is the last.
func endsLast() bool {
	lifecycle.Lock()
	defer lifecycle.Unlock()
	return lifecycle.sessions+int(BoolInt(lifecycle.world)) == 1
}

// clearLibrary takes all other goroutines out of the library, if that is about to end. MPICH
// stops locking as soon as its Finalize begins.
func clearLibrary() {
	if guard != nil && finalizing.Load() {
		guard.WorldEnding()
	}
	if endsLast() {
		wait.Stop()
		shutOutOthers()
	}
}

// finishOwnWork does what other ranks still need of this one, and frees what the run time
// has made. allEnding may be nil.
func finishOwnWork(allEnding func() bool) {
	wait.Finish(allEnding)
	if endsLast() {
		freeGoTypes()
		freeNotifiers()
	}
}

func closeWorld(signOff func()) {
	lifecycle.Lock()
	defer lifecycle.Unlock()
	lifecycle.world = false
	finalized.Store(true)
	commWorld.SetState(uninitialized)
	commSelf.SetState(uninitialized)
	shutDownIfIdle(signOff)
}

// shutDownIfIdle drops all that Go holds for the library once nothing is running,
// and signs off from the launcher.
func shutDownIfIdle(signOff func()) {
	if lifecycle.world || lifecycle.sessions > 0 {
		return
	}
	phase.Leave(proc.Running)
	retireAll(func(o *Object) bool {
		return !o.Kind.has(ofTools) && (finalized.Load() || !o.Kind.has(outlivesSession))
	})
	for _, drop := range shutdownHooks {
		drop()
	}
	pin.ReleaseAbandoned()
	wait.Resume()
	admitAll()
	lifecycle.cannotRestart = workaround.NoRestart.On() || finalized.Load() && workaround.ExitHandlers.On()
	signOff()
}

var onFinalize, onNoCopy Callback

func init() {
	onNoCopy = NewCallback(func(_ *Frame, args *CallbackArgs) error {
		*PointerTo[int32](args[5]) = 0
		return nil
	})
	onFinalize = NewCallback(func(*Frame, *CallbackArgs) error {
		foreign := !finalizing.Swap(true)
		if foreign {
			clearLibrary()
		}
		if observer != nil {
			observer.Closing()
		}
		if guard != nil {
			finishOwnWork(guard.AllEnding())
		} else {
			finishOwnWork(nil)
		}
		if foreign {
			closeWorld(Library.Pause) // the library is still at work
		}
		return nil
	})
}

var shutdownHooks []func()

// AtShutdown makes drop run whenever the world and all sessions have ended. It is called as a package is initialized.
func AtShutdown(drop func()) { shutdownHooks = append(shutdownHooks, drop) }

// Finalizing reports whether Finalize has begun.
func Finalizing() bool { return finalizing.Load() }
