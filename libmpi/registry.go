package libmpi

import (
	"strings"
	"sync"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// registry finds the objects behind the library's handles, for callbacks and
// conversions. Requests, which are many and short-lived, are not in it.
var registry = struct {
	sync.Mutex
	byRaw map[rawKey]*Object
	// live maps each object to whether a call is freeing it.
	live map[*Object]bool
}{byRaw: map[rawKey]*Object{}, live: map[*Object]bool{}}

// A rawKey is a kind and a handle in one word, which maps are quickest with. No handle needs the top byte.
type rawKey uintptr

func keyOf(k Kind, raw uintptr) rawKey { return rawKey(raw<<8 | uintptr(k)) }

// Lookup returns the object that a handle of the library's stands for, or nil.
func Lookup(k Kind, raw uintptr) *Object {
	registry.Lock()
	defer registry.Unlock()
	return registry.byRaw[keyOf(k, raw)]
}

// Publish makes a described object usable.
func Publish(o *Object) {
	registry.Lock()
	defer registry.Unlock()
	// Libraries hand out one handle twice for counted objects. The first stays
	// the one that callbacks see, unless its handle may have been reused.
	key := keyOf(o.Kind, o.Raw)
	if first := registry.byRaw[key]; first == nil || first.Origin == Borrowed || registry.live[first] {
		registry.byRaw[key] = o
	}
	registry.live[o] = false
	o.SetState(uint32(o.Kind))
}

// SetFreeing reports whether it changed the mark that a call is freeing o.
func SetFreeing(o *Object, freeing bool) bool {
	registry.Lock()
	defer registry.Unlock()
	was, live := registry.live[o]
	if live {
		registry.live[o] = freeing
	}
	return live && was != freeing
}

// IsGoing reports whether o has been freed, or a call is freeing it.
func IsGoing(o *Object) bool {
	registry.Lock()
	defer registry.Unlock()
	return o == nil || registry.live[o] || o.State() == Freed
}

// Retire makes every copy of o's handle invalid.
func Retire(o *Object) {
	registry.Lock()
	_, live := registry.live[o]
	delete(registry.live, o)
	if key := keyOf(o.Kind, o.Raw); registry.byRaw[key] == o {
		delete(registry.byRaw, key)
	}
	registry.Unlock()
	o.SetState(Freed)
	if live {
		discard(o)
	}
	o.DropNumber()
}

// LiveObjects returns the chosen ones among those that have not been freed.
func LiveObjects(chosen func(*Object) bool) (objects []*Object) {
	registry.Lock()
	defer registry.Unlock()
	for o := range registry.live {
		if chosen(o) {
			objects = append(objects, o)
		}
	}
	return objects
}

// retireAll retires the objects that are chosen.
func retireAll(chosen func(*Object) bool) {
	for _, o := range LiveObjects(chosen) {
		Retire(o)
	}
}

// InvokeFree is Invoke for a procedure that frees the object that the call is on.
func (c *Call) InvokeFree() bool {
	if c.Err != nil {
		return false
	}
	o := c.Subject
	switch noun := o.Kind.Noun(); {
	case o.Origin == Permanent && o.Kind.has(freesPredefined):
		return true
	case o.Origin == Permanent:
		c.Fail(kinds[o.Kind].class, "a predefined %s cannot be freed", noun)
	case guard != nil && !o.Kind.has(ofTools|isKey|outlivesSession) && !guard.MayFree(c):
	case !SetFreeing(o, true):
		c.Fail(kinds[o.Kind].class, "the %s has been freed", noun)
	case !c.InvokeToFree(o), o.Kind == KindErrhandler && As[errhandler](o).refs.Add(-1) > 0:
		SetFreeing(o, false)
		o.SwapState(Freeing, uint32(o.Kind))
	default:
		if c.Err != nil && o.Kind.has(hasHandler) { // a callback failed, and the object is gone
			c.handler = As[Scope](o).currentHandler()
		}
		Retire(o)
	}
	return c.Err == nil
}

// predefined holds the objects that exist before the library is loaded.
var predefined, nullNames = func() (map[string]*Object, [MaxKinds]string) {
	objects, nulls := map[string]*Object{}, [MaxKinds]string{}
	for _, constant := range abi.Constants {
		k := kindNamed(constant.Type)
		switch {
		case k == 0:
		case strings.HasSuffix(constant.Name, "_NULL"):
			nulls[k], numberOfNull[k] = constant.Name, constant.Value
		case constant.Name == "MPI_KEYVAL_INVALID":
			nulls[KindCommKeyval], nulls[KindWinKeyval], nulls[KindTypeKeyval] = constant.Name, constant.Name, constant.Name
		default:
			objects[constant.Name] = predefine(k, constant.Value)
		}
	}
	return objects, nulls
}()

// predefine returns the object with a number of the standard ABI. Synonyms share one.
func predefine(k Kind, number int) *Object {
	table := k.predefinedByNumber()
	if table[number] == nil {
		table[number] = NewObject(k, 0, Permanent)
		table[number].Number = int64(number)
	}
	return table[number]
}

// Predefined returns the handle with the given MPI name.
func Predefined(name string) Handle { return Handle{predefined[name]} }

// predefinedNames names the predefined objects that the library has.
var predefinedNames = map[*Object]string{}

func bindPredefined() {
	bindKinds()
	nullFile.Raw = KindFile.Null()
	for _, known := range abi.Constants {
		o := predefined[known.Name]
		if raw, ok := Library.Constant(known.Name); ok && o != nil && predefinedNames[o] == "" {
			o.Raw, predefinedNames[o] = uintptr(raw), known.Name
			if key := keyOf(o.Kind, o.Raw); registry.byRaw[key] == nil {
				registry.byRaw[key] = o
			}
		}
	}
}

var initializing sync.Mutex

// initialize makes a dormant object usable. Predefined objects and the datatypes of
// Go types stay dormant until their first use, which keeps Init cheap.
func initialize(o *Object) error {
	if o.Kind == KindDatatype && As[Datatype](o).GoType != nil {
		return As[Datatype](o).build()
	}
	initializing.Lock()
	defer initializing.Unlock()
	name := predefinedNames[o]
	switch info := &kinds[o.Kind]; {
	case o.State() != uninitialized:
		return nil
	case o.Origin != Permanent:
		return errs.New("", info.class, "the %s cannot be used until its request completes", info.noun).Err()
	case o.Kind == KindComm:
		return errs.New("", errs.ErrComm, "%s exists only between Init and Finalize", name).Err()
	case name == "" && o.Kind != KindErrhandler:
		return errs.New("", info.class, "%s does not have this predefined %s", Library.Path, info.noun).Err()
	case o.Kind == KindDatatype:
		As[Datatype](o).Classify(name)
	}
	if err := DescribeObject(o); err != nil {
		return err
	}
	o.SetState(uint32(o.Kind))
	return nil
}

// RetireTools retires the objects of the tools interface, which has ended.
func RetireTools() { retireAll(func(o *Object) bool { return o.Kind.has(ofTools) }) }

// PredefinedName returns the MPI name of a predefined object that the library has, and else nothing.
func PredefinedName(o *Object) string { return predefinedNames[o] }

// PredefinedObject is [Predefined] for the run time's own use.
func PredefinedObject(name string) *Object { return predefined[name] }

// InvokeToFree is the part of InvokeFree that tells the listeners and calls the library.
func (c *Call) InvokeToFree(o *Object) bool {
	for _, hook := range kinds[o.Kind].beforeFree {
		hook(o)
	}
	return c.Invoke()
}
