package libmpi

import (
	"strings"
	"sync"

	"github.com/mpigen/mpigen/libmpi/abi"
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

func lookup(k Kind, raw uintptr) *Object {
	registry.Lock()
	defer registry.Unlock()
	return registry.byRaw[keyOf(k, raw)]
}

// publish makes a described object usable.
func publish(o *Object) {
	registry.Lock()
	defer registry.Unlock()
	// Libraries hand out one handle twice for counted objects. The first stays
	// the one that callbacks see, unless its handle may have been reused.
	key := keyOf(o.kind, o.raw)
	if first := registry.byRaw[key]; first == nil || first.origin == borrowed || registry.live[first] {
		registry.byRaw[key] = o
	}
	registry.live[o] = false
	o.store(uint32(o.kind))
}

// setFreeing reports whether it changed the mark that a call is freeing o.
func setFreeing(o *Object, freeing bool) bool {
	registry.Lock()
	defer registry.Unlock()
	was, live := registry.live[o]
	if live {
		registry.live[o] = freeing
	}
	return live && was != freeing
}

// isGoing reports whether o has been freed, or a call is freeing it.
func isGoing(o *Object) bool {
	registry.Lock()
	defer registry.Unlock()
	return o == nil || registry.live[o] || o.load() == freed
}

// retire makes every copy of o's handle invalid.
func retire(o *Object) {
	registry.Lock()
	_, live := registry.live[o]
	delete(registry.live, o)
	if key := keyOf(o.kind, o.raw); registry.byRaw[key] == o {
		delete(registry.byRaw, key)
	}
	registry.Unlock()
	o.store(freed)
	o.dropNumber()
	if live {
		discard(o)
	}
}

func liveObjects(chosen func(*Object) bool) (objects []*Object) {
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
	for _, o := range liveObjects(chosen) {
		retire(o)
	}
}

// InvokeFree is Invoke for a procedure that frees the object that the call is on.
// The object stays usable meanwhile, for the sake of attribute callbacks.
func (c *Call) InvokeFree() bool {
	if c.err != nil {
		return false
	}
	o := c.on
	switch noun := kinds[o.kind].noun; {
	case o.origin == permanent && (o.kind == KindGroup || o.kind == KindErrhandler):
		// Procedures return these as if they were new, so programs free them.
		return true
	case o.origin == permanent:
		c.Fail(kinds[o.kind].class, "a predefined %s cannot be freed", noun)
	case !setFreeing(o, true):
		c.Fail(kinds[o.kind].class, "the %s has been freed", noun)
	case !c.Invoke():
		setFreeing(o, false)
	case o.kind == KindErrhandler && as[errhandler](o).refs.Add(-1) > 0:
		setFreeing(o, false)
	default:
		if c.err != nil && o.kind <= KindSession { // a callback failed, and the object is gone
			c.handler = as[scope](o).currentHandler()
		}
		retire(o)
	}
	return c.err == nil
}

// predefined holds the objects that exist before the library is loaded.
var predefined, nullNames = func() (map[string]*Object, [kindCount]string) {
	objects, nulls := map[string]*Object{}, [kindCount]string{}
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

func kindNamed(name string) Kind {
	for k := range kindCount {
		if kinds[k].name == name {
			return k
		}
	}
	return 0
}

// predefine returns the object with a number of the standard ABI. Synonyms share one.
func predefine(k Kind, number int) *Object {
	table := k.predefinedByNumber()
	if table[number] == nil {
		table[number] = newObject(k, 0, permanent)
		table[number].number = int64(number)
	}
	return table[number]
}

// Predefined returns the handle with the given MPI name.
func Predefined(name string) Handle { return Handle{predefined[name]} }

// predefinedNames names the predefined objects that the library has.
var predefinedNames = map[*Object]string{}

func bindPredefined() {
	for k := range kinds {
		info := &kinds[k]
		info.narrow = info.width == 4 || info.width == 0 && lib.HandleSize == 4
		info.null = uintptr(constant(nullNames[k]))
	}
	nullFile.raw = kinds[KindFile].null
	for _, known := range abi.Constants {
		o := predefined[known.Name]
		if raw, ok := lib.Constant(known.Name); ok && o != nil && predefinedNames[o] == "" {
			o.raw, predefinedNames[o] = uintptr(raw), known.Name
			if key := keyOf(o.kind, o.raw); registry.byRaw[key] == nil {
				registry.byRaw[key] = o
			}
		}
	}
}

var awakening sync.Mutex

// awaken makes a dormant object usable. Predefined objects and the datatypes of
// Go types stay dormant until their first use, which keeps Init cheap.
func awaken(o *Object) error {
	if o.kind == KindDatatype && as[datatype](o).goType != nil {
		return as[datatype](o).build()
	}
	awakening.Lock()
	defer awakening.Unlock()
	name := predefinedNames[o]
	switch info := &kinds[o.kind]; {
	case o.load() != dormant:
		return nil
	case o.origin != permanent:
		return newError("", info.class, "the %s cannot be used until its request completes", info.noun)
	case o.kind == KindComm:
		return newError("", ErrComm, "%s exists only between Init and Finalize", name)
	case name == "" && o.kind != KindErrhandler:
		return newError("", info.class, "%s does not have this predefined %s", lib.Path, info.noun)
	case o.kind == KindDatatype:
		as[datatype](o).classify(name)
	}
	if err := describe(o); err != nil {
		return err
	}
	o.store(uint32(o.kind))
	return nil
}
