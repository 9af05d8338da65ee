package libmpi

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/loader"
)

// The thread levels of the standard that we ask for. Goroutines move between
// threads, so the lower two would not be true of any Go program.
const (
	ThreadSerialized = 2048
	ThreadMultiple   = 4096
)

var (
	// lifecycle orders the starts and ends of the world and of sessions.
	lifecycle struct {
		sync.Mutex
		world    bool
		sessions int
		// foreign says that C or Fortran code initialized the world.
		foreign bool
		// spent says that MPI has ended, in a library that crashes if it starts again.
		spent bool
	}
	finalizing, finalized atomic.Bool

	commWorld = as[comm](predefined["MPI_COMM_WORLD"])
	commSelf  = as[comm](predefined["MPI_COMM_SELF"])

	procInit        = Proc{Name: "MPI_Init_thread", When: Always}
	procFinalize    = Proc{Name: "MPI_Finalize"}
	procInitialized = Proc{Name: "MPI_Initialized"}
	procFinalized   = Proc{Name: "MPI_Finalized"}
	procQueryThread = Proc{Name: "MPI_Query_thread"}
	procSelfKeyval  = Proc{Name: "MPI_Comm_create_keyval"}
)

// mainThread runs functions on the one thread that initializes and finalizes.
var mainThread = sync.OnceValue(func() chan<- func() {
	work := make(chan func())
	go func() {
		runtime.LockOSThread()
		for f := range work {
			f()
		}
	}()
	return work
})

func (c *Call) invokeOnMainThread() (ok bool) {
	done := make(chan struct{})
	mainThread() <- func() {
		defer close(done)
		ok = c.InvokeKeepingSignals()
	}
	<-done
	return ok
}

// InvokeKeepingSignals is Invoke for procedures in which libraries install signal handlers.
func (c *Call) InvokeKeepingSignals() (ok bool) {
	if c.err == nil {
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
	c := Begin(&procInit)
	c.Enum(2, ThreadLevelEnum, int(required))
	c.Null(0)
	c.Null(1)
	c.Enum(2, ThreadLevelEnum, max(int(required), ThreadSerialized))
	c.Out(3)
	if c.err == nil {
		provided = Level(c.startWorld())
	}
	return provided, c.End()
}

func (c *Call) startWorld() (provided int) {
	lifecycle.Lock()
	defer lifecycle.Unlock()
	switch {
	case finalized.Load() || asks(&procFinalized):
		c.Fail(ErrOther, "MPI cannot be initialized again after Finalize")
	case lifecycle.spent:
		c.refuseRestart()
	case lifecycle.world && !lifecycle.foreign:
		c.Fail(ErrOther, "MPI is already initialized")
	case lifecycle.world:
	case asks(&procInitialized):
		c.failWith(openWorld(true))
	case c.invokeOnMainThread():
		c.failWith(openWorld(false))
		if err := lib.CheckWorld(commWorld.size); err != nil {
			c.Fail(ErrOther, "%v", err)
		}
	}
	return ThreadLevelEnum.toStandard(c.ask(&procQueryThread, 1)[0].int())
}

func (c *Call) refuseRestart() {
	c.Fail(ErrOther, "%s cannot start again after its last session has ended; keep one session open", lib.Version)
}

func asks(p *Proc) bool {
	flag, err := ask(p, 1)
	return err == nil && flag[0].int() != 0
}

// joinForeignWorld reports whether a world is running, after looking for one that other code began.
func joinForeignWorld() bool {
	lifecycle.Lock()
	defer lifecycle.Unlock()
	return lifecycle.world || asks(&procInitialized) && !asks(&procFinalized) && openWorld(true) == nil
}

func openWorld(foreign bool) error {
	lib.Begin()
	level, err := ask(&procQueryThread, 1)
	if err != nil {
		return err
	}
	if ThreadLevelEnum.toStandard(level[0].int()) < ThreadMultiple {
		takeTurns()
	}
	for _, predefined := range []*comm{commWorld, commSelf} {
		if err := predefined.describe(); err != nil {
			return err
		}
		if foreign {
			err = predefined.adoptHandler()
		} else {
			err = predefined.install(errorsReturn)
		}
		if err != nil {
			return err
		}
		predefined.store(uint32(KindComm))
	}
	if bound, found := worldAttr("MPI_TAG_UB"); found {
		tagBound = uint(bound)
	}
	lifecycle.world, lifecycle.foreign = true, foreign
	enter(Running)
	return watchForFinalize()
}

// watchForFinalize learns of a Finalize by other code as MPI intends: from the
// deletion of an attribute on MPI_COMM_SELF.
func watchForFinalize() error {
	c := open(&procSelfKeyval)
	c.arg[0], c.arg[1], c.arg[3] = onCopyAttr.entry(), onFinalize.entry(), 0
	c.Out(2)
	if c.Invoke() {
		c.ask(procsSetAttr[KindComm], 0, commSelf.raw, uintptr(c.GotInt(2)), 0)
		c.failWith(askByRef(&procFreeKeyval, uintptr(c.GotInt(2))))
	}
	return c.close()
}

var procFreeKeyval = Proc{Name: "MPI_Comm_free_keyval"}

func init() {
	callbacks[onFinalize] = func(*frame, *callbackArgs) error {
		if !finalizing.Swap(true) {
			quiesce()
			closeWorld(lib.Pause) // the library is still at work
		}
		return nil
	}
}

// Finalize ends the world.
func Finalize() error {
	c := Begin(&procFinalize)
	if c.usable(KindComm, Handle{&commWorld.Object}) != nil && c.err == nil {
		if finalizing.Swap(true) {
			c.Fail(ErrOther, "Finalize is already under way")
		} else {
			quiesce()
			c.invokeOnMainThread()
			closeWorld(lib.Close)
		}
	}
	return c.End()
}

// quiesce stops our own use of the library, if the world or session that is
// about to end is the last.
func quiesce() {
	lifecycle.Lock()
	last := lifecycle.sessions+int(boolInt(lifecycle.world)) == 1
	lifecycle.Unlock()
	if last {
		stopPolling()
		freeGoTypes()
		freeNotifiers()
	}
}

func closeWorld(signOff func()) {
	lifecycle.Lock()
	defer lifecycle.Unlock()
	lifecycle.world = false
	finalized.Store(true)
	leave(Early)
	commWorld.store(dormant)
	commSelf.store(dormant)
	shutDownIfIdle(signOff)
}

// shutDownIfIdle drops all that Go holds for the library once nothing is running,
// and signs off from the launcher.
func shutDownIfIdle(signOff func()) {
	if lifecycle.world || lifecycle.sessions > 0 {
		return
	}
	leave(Running)
	retireAll(func(o *Object) bool {
		// Infos and handlers may be made before the next session, and so outlive this one.
		return o.kind < KindEnum && (finalized.Load() || o.kind != KindInfo && o.kind != KindErrhandler)
	})
	processBuffer.take()
	attributes.clear()
	keyvals.clear()
	retireMemory()
	releaseAbandonedPins()
	resumePolling()
	lifecycle.spent = !lib.CanRestart()
	signOff()
}
