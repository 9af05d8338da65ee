package observe

import (
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/wait"
)

// A Tool watches the program's calls, from any number of goroutines. It must hold no lock
// while it asks the library, since a callback that has the library's lock may need it.
type Tool interface {
	// Open comes when the first session starts, and again when the world does.
	Open(Job)
	// Before comes before the library is called, and After once it has returned.
	Before(*Call)
	After(*Call)
	// Close comes at the end of MPI.
	Close()
}

// A Listener is a tool that also hears of what is no call of its own.
type Listener interface {
	// Finished tells of a request that the program can learn to be complete without a call.
	Finished(*Request)
	// Exported says that code which is not observed has been given a communicator, a window or a
	// request. The argument is nil but for the last.
	Exported(*Request)
	// Aborting comes before the job is ended.
	Aborting()
}

// A Job says where this process stands.
type Job struct {
	Rank, Size int
	// World is nil while there are only sessions. Foreign says that other code started it.
	World   *Group
	Foreign bool
}

// A Call is a call of a procedure, or a long wait in Go. It is valid until After returns.
type Call struct {
	// Call is nil for a wait.
	*libmpi.Call
	Origin
	caller.Caller
	// Group is that of the call's subject, or nil.
	Group *Group
	Ops   []Op
	// Requests are those that the call was given, with nil for one that is null or not observed.
	Requests []*Request
	// Unobserved says that there is one of the latter.
	Unobserved bool
	// Message is the matched message that it receives.
	Message *Request

	// What follows is known in After.

	// Request is the request or the message that the call made, which has taken over its Ops.
	Request *Request
	// Objects are the others that it made.
	Objects []*libmpi.Object
	// Started and Finished are the requests that became active, and that ceased to be.
	Started, Finished []*Request
	// Ended are the requests and the message that are gone for good, and which no tool may keep.
	Ended []*Request
	// InVain says that the call polled, and found nothing.
	InVain bool

	notes         [maxTools]any
	made          *libmpi.Object
	begun         bool
	spareRequests Spares[Request]
}

// An Origin is a procedure, and where it was called.
type Origin struct {
	Shape *Shape
	Site  *caller.Site
}

// Name returns what the user's line calls.
func (o Origin) Name() string {
	if o.Site.Via != "" {
		return o.Site.Via
	}
	return o.Shape.Short
}

const maxTools = 2

var (
	tools []Tool
	// open says that MPI is running.
	open atomic.Bool
)

// A Slot is where a tool keeps its own state of a call.
type Slot int

// Register turns a tool on. It is called as a package is initialized.
func Register(t Tool) Slot {
	if tools = append(tools, t); len(tools) == 1 {
		libmpi.SetObserver(observer{})
		libmpi.AtShutdown(func() { each(Tool.Close) })
		wait.Observer = observeWait
	}
	return Slot(len(tools) - 1)
}

// Note returns a tool's state of a call. It is reused for later calls as it was left.
func Note[T any](c *Call, slot Slot) *T {
	if c.notes[slot] == nil {
		c.notes[slot] = new(T)
	}
	return c.notes[slot].(*T)
}

func each[T any](tell func(T)) {
	for _, t := range tools {
		if t, ok := t.(T); ok {
			tell(t)
		}
	}
}

type observer struct{}

func (observer) Opened(foreign bool) {
	world := openWorld()
	each(func(t Tool) { t.Open(Job{world.Rank, len(world.Members), world, foreign}) })
	open.Store(true)
}

func (observer) Closing() { each(Tool.Close) }

func (observer) Aborting() { each(Listener.Aborting) }

func (observer) Exported(o *libmpi.Object) {
	switch o.Kind {
	case libmpi.KindComm, libmpi.KindWin, libmpi.KindFile:
		each(func(l Listener) { l.Exported(nil) })
	case libmpi.KindRequest, libmpi.KindMessage:
		each(func(l Listener) { l.Exported(requestOf(o)) })
	}
}

func (observer) Finished(r *libmpi.Request) {
	if request := requestOf(&r.Object); request != nil {
		each(func(l Listener) { l.Finished(request) })
	}
}

// callOf returns the state that goes with one of the core's pooled calls.
func callOf(raw *libmpi.Call) *Call {
	if raw.Note == nil {
		raw.Note = &Call{Call: raw}
	}
	return raw.Note.(*Call)
}

func (observer) Before(raw *libmpi.Call) {
	if !open.Load() {
		return
	}
	c := callOf(raw)
	c.begun, c.Shape, c.Group = true, shapeOf(raw.Proc), GroupOf(raw.Subject)
	if c.Shape.Comm >= 0 && raw.Subject != nil && raw.Subject.Kind == libmpi.KindFile { // errors of FileOpen go to the null file
		c.Group = GroupOf(libmpi.Lookup(libmpi.KindComm, libmpi.KindComm.Trim(raw.Arg[c.Shape.Comm])))
	}
	c.Site, c.Caller = caller.Find()
	c.readOps()
	c.readRequests()
	for _, t := range tools {
		t.Before(c)
	}
}

func (observer) Made(raw *libmpi.Call, o *libmpi.Object) {
	if c := callOf(raw); o.Kind == libmpi.KindRequest || o.Kind == libmpi.KindMessage {
		c.made = o
	} else {
		c.Objects = append(c.Objects, o)
	}
}

func (o observer) After(raw *libmpi.Call) {
	c := callOf(raw)
	// To free an active request takes no call of the library.
	if !c.begun && raw.Err == nil && len(raw.Claims.List) > 0 {
		o.Before(raw)
	}
	if c.begun {
		c.readOutcome()
		for _, t := range tools {
			t.After(c)
		}
		c.recycle()
	} else if len(c.Objects) > 0 && c.Objects[0].Kind == libmpi.KindSession && !open.Load() {
		openSession(c.Objects[0])
	}
	c.Ops, c.Requests, c.Objects = emptied(c.Ops), emptied(c.Requests), emptied(c.Objects)
	c.Started, c.Finished, c.Ended = emptied(c.Started), emptied(c.Finished), emptied(c.Ended)
	c.Message, c.Request, c.made, c.InVain, c.Unobserved, c.begun = nil, nil, nil, false, false, false
}

func emptied[T any](list []T) []T {
	for i := range list {
		list[i] = *new(T)
	}
	return list[:0]
}

func (c *Call) readOutcome() {
	s := c.Shape
	for _, o := range c.Objects {
		c.deriveGroup(o)
	}
	switch {
	case s.TakesRequests:
		c.readRequestsOutcome()
		return
	case s.Flag >= 0 && s.Source >= 0 && c.Err == nil && !c.GotBool(s.Flag):
		c.InVain = true
		return
	case s.Status >= 0:
		for i := range c.Ops {
			c.Ops[i].arrive(c.Arg[s.Status])
		}
	}
	if c.Message != nil {
		c.Ended = append(c.Ended, c.Message)
	}
	if c.made != nil {
		c.adopt()
	}
}

var waitShapes sync.Map // by name

func observeWait(name string) (end func()) {
	if !open.Load() {
		return func() {}
	}
	shape, _ := waitShapes.LoadOrStore(name, newShape(&proc.Proc{Name: name}))
	c := &Call{Origin: Origin{Shape: shape.(*Shape)}}
	c.Site, c.Caller = caller.Find()
	each(func(t Tool) { t.Before(c) })
	return func() { each(func(t Tool) { t.After(c) }) }
}
