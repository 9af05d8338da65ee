package libmpi

import (
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// A toolObject is a handle of the tools interface.
type toolObject struct {
	Object
	// parent is a performance variable's session, or an event's registration.
	parent *Object
	// A variable has count elements of typ.
	typ   *datatype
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
func (c *Call) InvokeToolsInit(i int) bool {
	c.Enum(i, ThreadLevelEnum, ThreadMultiple)
	tools.Lock()
	defer tools.Unlock()
	if !c.InvokeKeepingSignals() {
		return false
	}
	if c.GotEnum(i+1, ThreadLevelEnum) < ThreadMultiple {
		takeTurns()
	}
	tools.depth++
	enter(Tools)
	return true
}

// InvokeToolsFinalize is Invoke for MPI_T_finalize.
func (c *Call) InvokeToolsFinalize() bool {
	tools.Lock()
	defer tools.Unlock()
	if !c.InvokeKeepingSignals() {
		return false
	}
	if tools.depth--; tools.depth == 0 {
		leave(Tools)
		retireAll(func(o *Object) bool { return o.kind >= KindEnum })
		registrations.clear()
	}
	return true
}

// A Bindable is the handle of an MPI object that a variable or an event is about.
type Bindable interface {
	Valid() bool
	ToC() (uintptr, error)
}

// boundKinds is indexed by the standard's values of MPI_T_BIND_MPI_COMM and its kin.
var boundKinds = map[int]Kind{
	2: KindComm, 3: KindDatatype, 4: KindErrhandler, 5: KindFile, 6: KindGroup, 7: KindOp,
	8: KindRequest, 9: KindWin, 10: KindMessage, 11: KindInfo, 12: KindSession,
}

// bind passes, by reference, the object of the kind that a binding names.
func (c *Call) bind(i, binding int, object Bindable) {
	k, bound := boundKinds[binding]
	if c.arg[i] = 0; !bound || c.err != nil {
		return
	}
	var h Handle
	if v := reflect.ValueOf(object); v.IsValid() && v.CanConvert(reflect.TypeFor[Handle]()) {
		h = v.Convert(reflect.TypeFor[Handle]()).Interface().(Handle)
	}
	c.Handle(i, k, h)
	c.ref(i, cell(c.arg[i]))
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

var procsItemCount = [...]Proc{
	{Name: "MPI_T_cvar_get_num"}, {Name: "MPI_T_pvar_get_num"}, {Name: "MPI_T_category_get_num"},
	{Name: "MPI_T_event_get_num"}, {Name: "MPI_T_source_get_num"},
}

// Item passes the index of an item. MPICH crashes on one that is out of range.
func (c *Call) Item(i int, of Item, index int) {
	c.Below(i, index, c.ask(&procsItemCount[of], 1)[0].int(), ErrToolsInvalidIndex)
}

// A variableQuery says where the procedure that describes a variable puts what we need.
type variableQuery struct {
	item                   Item
	proc                   Proc
	params, datatype, bind int
	texts                  [2]int
}

var variableQueries = map[Kind]*variableQuery{
	KindCvarHandle: {ItemCvar, Proc{Name: "MPI_T_cvar_get_info"}, 10, 4, 8, [2]int{1, 6}},
	KindPvarHandle: {ItemPvar, Proc{Name: "MPI_T_pvar_get_info"}, 13, 5, 9, [2]int{1, 7}},
}

// describing opens a call that describes the item at an index, with storage for every output.
func describing(p *Proc, params, index int, texts [2]int) *Call {
	c := open(p)
	for i := range params {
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
func (c *Call) InvokeVariableAlloc(i int, k Kind, index int, object Bindable) (h Handle, count int) {
	q := variableQueries[k]
	if c.Item(i, q.item, index); c.err != nil {
		return h, 0
	}
	info := describing(&q.proc, q.params, index, q.texts)
	info.Invoke()
	typ, binding := lookup(KindDatatype, info.gotRaw(q.datatype, KindDatatype)), info.GotEnum(q.bind, BindingEnum)
	c.failWith(info.close())
	c.bind(i+1, binding, object)
	c.OutHandle(i+2, k)
	c.Out(i + 3)
	if !c.Invoke() {
		return h, 0
	}
	v := as[toolObject](newObject(k, c.gotRaw(i+2, k), owned))
	v.parent, v.typ, v.count = c.on, as[datatype](typ), c.GotInt(i+3)
	publish(&v.Object)
	return Handle{&v.Object}, v.count
}

// Variable passes the handle of a performance variable of the call's session.
func (c *Call) Variable(i int, h Handle, allowAll bool) {
	if c.Handle(i, KindPvarHandle, h); c.err != nil {
		return
	}
	if all := h.obj.origin == permanent; all && !allowAll || !all && as[toolObject](h.obj).parent != c.on {
		c.Fail(ErrToolsInvalidHandle, "the handle is not that of one variable of this session")
	}
}

// InvokeOnVariables passes one handle of the call's session, or that for all, and is
// Invoke. MPICH's standard-ABI library crashes on the latter, so it gets each in turn.
func (c *Call) InvokeOnVariables(i int, h Handle) bool {
	if c.Variable(i, h, true); c.err != nil || h.obj.origin != permanent || lib.Family != abi.Standard {
		return c.Invoke()
	}
	for _, v := range liveObjects(func(o *Object) bool { return o.kind == KindPvarHandle && as[toolObject](o).parent == c.on }) {
		_, err := ask(c.proc, 0, c.on.raw, v.raw)
		if code := CodeOf(err); code != errPvarNoWrite && code != errPvarNoStartstop {
			c.failWith(err)
		}
	}
	return c.err == nil
}

// The errors of variables that an operation on all of them passes over.
const errPvarNoWrite, errPvarNoStartstop Code = 1016, 1017

// Value passes a buffer for the value of a variable. Text may be written from a shorter one.
func (c *Call) Value(i int, variable Handle, b Buffer, writes bool) {
	if c.err != nil {
		return
	}
	v := as[toolObject](variable.obj)
	size := toolTypeSize(v.typ)
	have := c.valueRoom(b, size)
	if text := v.typ == as[datatype](predefined["MPI_CHAR"]); writes && text && c.err == nil {
		value, _, _ := strings.Cut(unsafe.String((*byte)(b.ptr), have), "\x00")
		if c.String(i, value); len(value) >= v.count {
			c.Fail(ErrBuffer, "the variable holds at most %d bytes", v.count-1)
		}
		return
	}
	if have < v.count*size {
		c.Fail(ErrBuffer, "the value has %d bytes, and the buffer %d", v.count*size, have)
	}
	c.address(i, b)
}

// toolTypeSize knows the sizes of the types that variables have, since the tools
// interface works while MPI_Type_size may not be called.
func toolTypeSize(t *datatype) int {
	if t == nil {
		return 8
	}
	switch predefinedNames[&t.Object] {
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
func (c *Call) valueRoom(b Buffer, size int) int {
	switch {
	case b.typ == nil:
		return 0
	case b.typ.fault != nil:
		c.failWith(b.typ.fault)
	case b.room() == unbounded && b.ptr != nil && b.count >= 0 && fitsInt32(b.count):
		return b.count * toolTypeSize(b.typ)
	case b.room() == unbounded:
		c.Fail(ErrBuffer, "the buffer's address or count is invalid")
	case size != 0 && toolTypeSize(b.typ) != size:
		c.Fail(ErrType, "the value's elements have %d bytes, and the buffer's do not", size)
	default:
		return b.room()
	}
	return 0
}

var (
	procCategoryInfo   = Proc{Name: "MPI_T_category_get_info"}
	procCategoryEvents = Proc{Name: "MPI_T_category_get_num_events"}
)

// What a category lists, as positions among the outputs of MPI_T_category_get_info.
const (
	CategoryEvents     = 1
	CategoryCvars      = 5
	CategoryPvars      = 6
	CategoryCategories = 7
)

// OutListed passes a category, the length of one of its lists, and storage for that.
func (c *Call) OutListed(i, category, list int) {
	if c.Item(i, ItemCategory, category); c.err != nil {
		return
	}
	var info *Call
	if list == CategoryEvents {
		info = describing(&procCategoryEvents, 2, category, [2]int{2, 2})
	} else {
		info = describing(&procCategoryInfo, 8, category, [2]int{1, 3})
	}
	info.Invoke()
	n := info.GotInt(list)
	c.failWith(info.close())
	c.Word(i+1, n)
	c.OutInts(i+2, n)
}
