package tools

import (
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// A toolObject is a handle of the tools interface.
type toolObject struct {
	libmpi.Object
	// parent is a performance variable's session, or an event's registration.
	parent *libmpi.Object
	// A variable has count elements of typ.
	typ   *libmpi.Datatype
	count int
	*events
}

// tools counts the initializations of the tools interface.
var tools struct {
	sync.Mutex
	depth int
}

// InvokeToolsInit passes the thread level and is Invoke for MPI_T_init_thread. It
// asks for the highest, since Open MPI would lower the level of the world too.
func InvokeToolsInit(c *libmpi.Call, i int) bool {
	c.Enum(i, enums.ThreadLevel, libmpi.ThreadMultiple)
	tools.Lock()
	defer tools.Unlock()
	if !c.InvokeKeepingSignals() {
		return false
	}
	if c.GotEnum(i+1, enums.ThreadLevel) < libmpi.ThreadMultiple {
		libmpi.TakeTurns()
	}
	tools.depth++
	phase.Enter(proc.Tools)
	return true
}

// InvokeToolsFinalize is Invoke for MPI_T_finalize.
func InvokeToolsFinalize(c *libmpi.Call) bool {
	tools.Lock()
	defer tools.Unlock()
	if !c.InvokeKeepingSignals() {
		return false
	}
	tools.depth--
	if tools.depth == 0 {
		phase.Leave(proc.Tools)
		libmpi.RetireTools()
		registrations.Clear()
	}
	return true
}

// A Bindable is the handle of an MPI object that a variable or an event is about.
type Bindable interface {
	Valid() bool
	ToC() (uintptr, error)
}

// boundKinds is indexed by the standard's values of MPI_T_BIND_MPI_COMM and its kin.
var boundKinds = map[int]libmpi.Kind{
	std.TBindMpiComm: libmpi.KindComm, std.TBindMpiDatatype: libmpi.KindDatatype, std.TBindMpiErrhandler: libmpi.KindErrhandler,
	std.TBindMpiFile: libmpi.KindFile, std.TBindMpiGroup: libmpi.KindGroup, std.TBindMpiOp: libmpi.KindOp,
	std.TBindMpiRequest: libmpi.KindRequest, std.TBindMpiWin: libmpi.KindWin,
	std.TBindMpiMessage: libmpi.KindMessage, std.TBindMpiInfo: libmpi.KindInfo, std.TBindMpiSession: libmpi.KindSession,
}

// bind passes, by reference, the object of the kind that a binding names.
func bind(c *libmpi.Call, i, binding int, object Bindable) {
	k, bound := boundKinds[binding]
	c.Arg[i] = 0
	if !bound || c.Err != nil {
		return
	}
	var h libmpi.Handle
	if v := reflect.ValueOf(object); v.IsValid() && v.CanConvert(reflect.TypeFor[libmpi.Handle]()) {
		h = v.Convert(reflect.TypeFor[libmpi.Handle]()).Interface().(libmpi.Handle)
	}
	c.Handle(i, k, h)
	c.Ref(i, libmpi.Cell(c.Arg[i]))
}

// An Item is a kind of thing that the tools interface numbers.
type Item int

// The items.
const (
	ItemCvar Item = iota
	ItemPvar
	ItemCategory
	ItemEvent
	ItemSource
)

var procsItemCount = [...]*proc.Proc{
	ItemCvar: &std.TCvarGetNum, ItemPvar: &std.TPvarGetNum, ItemCategory: &std.TCategoryGetNum,
	ItemEvent: &std.TEventGetNum, ItemSource: &std.TSourceGetNum,
}

// ItemIndex passes the index of an item. MPICH crashes on one that is out of range.
func ItemIndex(c *libmpi.Call, i int, of Item, index int) {
	c.Below(i, index, c.Ask(procsItemCount[of], 1)[0].Int(), errs.ErrToolsInvalidIndex)
}

// A variableQuery says where the procedure that describes a variable puts what we need.
type variableQuery struct {
	item           Item
	proc           *proc.Proc
	datatype, bind int
	texts          [2]int
}

var variableQueries = map[libmpi.Kind]*variableQuery{
	libmpi.KindCvarHandle: {ItemCvar, &std.TCvarGetInfo, 4, 8, [2]int{1, 6}},
	libmpi.KindPvarHandle: {ItemPvar, &std.TPvarGetInfo, 5, 9, [2]int{1, 7}},
}

// describing opens a call that describes the item at an index, with storage for every output.
func describing(p *proc.Proc, index int, texts [2]int) *libmpi.Call {
	c := libmpi.BeginInternal(p)
	for i := range p.Params {
		c.Out(i)
	}
	c.Word(0, index)
	for _, i := range texts {
		c.OutString(i)
		c.StringRoom(i + 1)
	}
	return c
}

// InvokeVariableAlloc passes an index, the object that the variable is about, and
// storage for a handle of kind k and a count. It returns those two.
func InvokeVariableAlloc(c *libmpi.Call, i int, k libmpi.Kind, index int, object Bindable) (h libmpi.Handle, count int) {
	q := variableQueries[k]
	ItemIndex(c, i, q.item, index)
	if c.Err != nil {
		return h, 0
	}
	info := describing(q.proc, index, q.texts)
	info.Invoke()
	typ, binding := libmpi.Lookup(libmpi.KindDatatype, info.GotRaw(q.datatype, libmpi.KindDatatype)), info.GotEnum(q.bind, enums.Binding)
	c.FailWith(info.EndInternal())
	bind(c, i+1, binding, object)
	c.OutHandle(i+2, k)
	c.Out(i + 3)
	if !c.Invoke() {
		return h, 0
	}
	v := libmpi.As[toolObject](libmpi.NewObject(k, c.GotRaw(i+2, k), libmpi.Owned))
	v.parent, v.typ, v.count = c.Subject, libmpi.As[libmpi.Datatype](typ), c.GotInt(i+3)
	libmpi.Publish(&v.Object)
	return v.Handle(), v.count
}

// Variable passes the handle of a performance variable of the call's session.
func Variable(c *libmpi.Call, i int, h libmpi.Handle, allowAll bool) {
	c.Handle(i, libmpi.KindPvarHandle, h)
	if c.Err != nil {
		return
	}
	if all := h.Object().Origin == libmpi.Permanent; all && !allowAll || !all && libmpi.As[toolObject](h.Object()).parent != c.Subject {
		c.Fail(errs.ErrToolsInvalidHandle, "the handle is not that of one variable of this session")
	}
}

// InvokeOnVariables passes one handle of the call's session, or that for all, and is
// Invoke. MPICH's standard-ABI library crashes on the latter, so it gets each in turn.
func InvokeOnVariables(c *libmpi.Call, i int, h libmpi.Handle) bool {
	Variable(c, i, h, true)
	if c.Err != nil || h.Object().Origin != libmpi.Permanent || !workaround.AllHandlesCrash.On() {
		return c.Invoke()
	}
	for _, v := range variablesOf(c.Subject) {
		_, err := libmpi.Ask(c.Proc, 0, c.Subject.Raw, v.Raw)
		// An operation on all variables passes over those that it does not suit.
		if code := errs.CodeOf(err); code != std.TErrPvarNoWrite && code != std.TErrPvarNoStartstop {
			c.FailWith(err)
		}
	}
	return c.Err == nil
}

// Value passes a buffer for the value of a variable. Text may be written from a shorter one.
func Value(c *libmpi.Call, i int, variable libmpi.Handle, b libmpi.Buffer, writes bool) {
	if c.Err != nil {
		return
	}
	v := libmpi.As[toolObject](variable.Object())
	size := toolTypeSize(v.typ)
	have := valueRoom(c, b, size)
	if text := v.typ == libmpi.As[libmpi.Datatype](libmpi.PredefinedObject("MPI_CHAR")); writes && text && c.Err == nil {
		value, _, _ := strings.Cut(unsafe.String((*byte)(libmpi.AddressOf(b)), have), "\x00")
		c.String(i, value)
		if len(value) >= v.count {
			c.Fail(errs.ErrBuffer, "the variable holds at most %d bytes", v.count-1)
		}
		return
	}
	if have < v.count*size {
		c.Fail(errs.ErrBuffer, "the value has %d bytes, and the buffer %d", v.count*size, have)
	}
	c.WritesBytes(b, 0, have)
	c.Lend(i, b)
}

// toolTypeSize knows the sizes of the types that variables have, since the tools
// interface works while MPI_Type_size may not be called.
func toolTypeSize(t *libmpi.Datatype) int {
	if t == nil {
		return 8
	}
	switch libmpi.PredefinedName(&t.Object) {
	case "MPI_CHAR", "MPI_C_BOOL", "MPI_BYTE", "MPI_INT8_T", "MPI_UINT8_T":
		return 1
	case "MPI_INT16_T", "MPI_UINT16_T":
		return 2
	case "MPI_INT", "MPI_UNSIGNED", "MPI_INT32_T", "MPI_UINT32_T", "MPI_FLOAT":
		return 4
	}
	return 8
}

// valueRoom returns the bytes of a buffer whose elements should have the given size.
func valueRoom(c *libmpi.Call, b libmpi.Buffer, size int) int {
	switch {
	case libmpi.DatatypeOf(b) == nil:
		return 0
	case libmpi.DatatypeOf(b).Fault != nil:
		c.FailWith(libmpi.DatatypeOf(b).Fault.Err())
	case libmpi.BoundOf(b) == libmpi.Unbounded && libmpi.AddressOf(b) != nil && b.Len() >= 0 && libmpi.FitsInt32(b.Len()):
		return b.Len() * toolTypeSize(libmpi.DatatypeOf(b))
	case libmpi.BoundOf(b) == libmpi.Unbounded:
		c.Fail(errs.ErrBuffer, "the buffer's address or count is invalid")
	case size != 0 && toolTypeSize(libmpi.DatatypeOf(b)) != size:
		c.Fail(errs.ErrType, "the value's elements have %d bytes, and the buffer's do not", size)
	default:
		return libmpi.BoundOf(b)
	}
	return 0
}

// What a category lists, as positions among the outputs of MPI_T_category_get_info.
const (
	CategoryEvents     = 1
	CategoryCvars      = 5
	CategoryPvars      = 6
	CategoryCategories = 7
)

// OutListed passes a category, the length of one of its lists, and storage for that.
func OutListed(c *libmpi.Call, i, category, list int) {
	ItemIndex(c, i, ItemCategory, category)
	if c.Err != nil {
		return
	}
	var info *libmpi.Call
	if list == CategoryEvents {
		info = describing(&std.TCategoryGetNumEvents, category, [2]int{2, 2})
	} else {
		info = describing(&std.TCategoryGetInfo, category, [2]int{1, 3})
	}
	info.Invoke()
	n := info.GotInt(list)
	c.FailWith(info.EndInternal())
	c.Word(i+1, n)
	c.OutInts(i+2, n)
}

func init() {
	for _, k := range []libmpi.Kind{libmpi.KindCvarHandle, libmpi.KindPvarHandle, libmpi.KindEventRegistration, libmpi.KindEventInstance} {
		k.Implement(libmpi.Hooks{New: libmpi.Allocate[toolObject]})
	}
	libmpi.KindPvarSession.Implement(libmpi.Hooks{Discard: func(session *libmpi.Object) {
		for _, v := range variablesOf(session) {
			libmpi.Retire(v)
		}
	}})
}

func variablesOf(session *libmpi.Object) []*libmpi.Object {
	return libmpi.LiveObjects(func(o *libmpi.Object) bool {
		return o.Kind == libmpi.KindPvarHandle && o.Origin != libmpi.Permanent && libmpi.As[toolObject](o).parent == session
	})
}
