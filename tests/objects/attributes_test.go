package objects

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"unsafe"
	"weak"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestAttributes(t *testing.T) {
	comms := cache[mpi.Comm, mpi.CommKeyval]{mpi.CommCreateKeyval, mpi.Comm.Dup, mpi.Comm.Dup}
	types := cache[mpi.Datatype, mpi.TypeKeyval]{mpi.TypeCreateKeyval,
		func(mpi.Comm) (mpi.Datatype, error) { return mpi.Int.Contiguous(2) }, mpi.Datatype.Dup}
	windows := cache[mpi.Win, mpi.WinKeyval]{mpi.WinCreateKeyval, plainWindow, nil}
	mpitest.Run(t, 2, all(slices.Concat(comms.checks("comm"), types.checks("datatype"), windows.checks("window"), []check{
		{"predefined", predefinedAttributes},
		{"deprecated", deprecatedAttributes},
		{"nonblocking copy", attributeOfIdup},
		{"predefined datatype", attributeOfPredefinedType},
		{"goroutines", concurrentAttributes},
	})...))
}

func plainWindow(world mpi.Comm) (mpi.Win, error) {
	_, win, err := world.WinAllocate(16, 1, mpi.Info{})
	return win, err
}

type handle interface {
	comparable
	Free() error
	Valid() bool
}

type holder[K any] interface {
	handle
	SetAttr(K, any) error
	GetAttr(K) (any, bool, error)
	DeleteAttr(K) error
}

// A cache is a kind of object that has attributes.
type cache[H holder[K], K handle] struct {
	newKey    func(func(H, K, any) (any, bool, error), func(H, K, any) error) (K, error)
	newObject func(mpi.Comm) (H, error)
	dup       func(H) (H, error)
}

func holds[H holder[K], K any](t *testing.T, object H, key K, want any) {
	t.Helper()
	got, found := expect.Must2(object.GetAttr(key))(t)
	expect.Equal(t, found, true)
	expect.Equal(t, got, want)
}

func lacks[H holder[K], K any](t *testing.T, object H, key K) {
	t.Helper()
	if got, found := expect.Must2(object.GetAttr(key))(t); found || got != nil {
		t.Errorf("the attribute is set, to %v", got)
	}
}

func (c cache[H, K]) checks(kind string) []check {
	checks := []check{{"values", c.values}, {"lifetime", c.lifetime}, {"delete", c.deletion},
		{"freed key", c.freedKey}, {"failed delete", c.failedDeletion}, {"failed free", c.failedFree}}
	if c.dup != nil {
		checks = append(checks, check{"copy", c.copying}, check{"failed copy", c.failedCopy})
	}
	for i := range checks {
		checks[i].name = kind + " " + checks[i].name
	}
	return checks
}

func (c cache[H, K]) values(t *testing.T, world mpi.Comm) {
	key, object := scoped(c.newKey(nil, nil))(t), scoped(c.newObject(world))(t)
	lacks(t, object, key)
	expect.OK(t, object.DeleteAttr(key))
	for _, value := range []any{nil, 0, -1, "text", 2.5, []int{1, 2}, map[string]int{"a": 1}, struct{ p *int }{new(7)},
		make(chan int), world, mpi.RawAttr(0), mpi.RawAttr(-1), mpi.RawAttr(1 << 40)} {
		expect.OK(t, object.SetAttr(key, value))
		holds(t, object, key, value)
	}
	expect.OK(t, object.DeleteAttr(key))
	lacks(t, object, key)
	var nullKey K
	expect.Is(t, object.SetAttr(nullKey, 1), mpi.ErrKeyval)
	expect.Is(t, failure2(object.GetAttr(nullKey)), mpi.ErrKeyval)
	expect.Is(t, object.DeleteAttr(nullKey), mpi.ErrKeyval)
}

func (c cache[H, K]) lifetime(t *testing.T, world mpi.Comm) {
	key, object := scoped(c.newKey(nil, nil))(t), expect.Must(c.newObject(world))(t)
	for _, release := range []func() error{
		func() error { return object.DeleteAttr(key) }, func() error { return object.SetAttr(key, 0) }, object.Free,
	} {
		value := &[64]int{63: 5}
		watched := weak.Make(value)
		expect.OK(t, object.SetAttr(key, value))
		collect()
		holds(t, object, key, &[64]int{63: 5})
		expect.OK(t, release())
		collect()
		expect.Equal(t, watched.Value() == nil, true)
	}
}

func (c cache[H, K]) deletion(t *testing.T, world mpi.Comm) {
	object := expect.Must(c.newObject(world))(t)
	var deleted []any
	var key K
	key = scoped(c.newKey(nil, func(of H, k K, value any) error {
		expect.Equal(t, of == object && k == key, true)
		deleted = append(deleted, value)
		return nil
	}))(t)
	expect.OK(t, object.SetAttr(key, "replaced"))
	expect.OK(t, object.SetAttr(key, "deleted"))
	expect.OK(t, object.DeleteAttr(key))
	expect.OK(t, object.DeleteAttr(key))
	expect.OK(t, object.SetAttr(key, mpi.RawAttr(3)))
	expect.OK(t, object.SetAttr(key, mpi.RawAttr(3)))
	expect.OK(t, object.Free())
	expect.Equal(t, deleted, []any{"replaced", "deleted", mpi.RawAttr(3), mpi.RawAttr(3)})
}

func (c cache[H, K]) freedKey(t *testing.T, world mpi.Comm) {
	var deleted any
	key := expect.Must(c.newKey(nil, func(_ H, _ K, value any) error { deleted = value; return nil }))(t)
	object := expect.Must(c.newObject(world))(t)
	expect.OK(t, object.SetAttr(key, "outlives its key"))
	expect.OK(t, key.Free())
	expect.Equal(t, key.Valid(), false)
	expect.Is(t, key.Free(), mpi.ErrKeyval)
	expect.Is(t, failure2(object.GetAttr(key)), mpi.ErrKeyval)
	collect()
	expect.OK(t, object.Free())
	expect.Equal(t, deleted, "outlives its key")
}

var errCallback = errors.New("the callback's own error")

func (c cache[H, K]) failedDeletion(t *testing.T, world mpi.Comm) {
	var outcome func() error
	key := scoped(c.newKey(nil, func(H, K, any) error { return outcome() }))(t)
	object := scoped(c.newObject(world))(t)
	expect.OK(t, object.SetAttr(key, "stays"))

	outcome = func() error { return errCallback }
	expect.Is(t, object.DeleteAttr(key), errCallback)
	holds(t, object, key, "stays")
	expect.Is(t, object.SetAttr(key, "refused"), errCallback)
	holds(t, object, key, "stays")

	outcome = func() error { return mpi.ErrNoSpace }
	expect.Is(t, object.DeleteAttr(key), mpi.ErrNoSpace)
	outcome = func() error { panic("in delete") }
	expect.Equal(t, panicOf(func() { _ = object.DeleteAttr(key) }), "in delete")
	holds(t, object, key, "stays")
	outcome = func() error { return nil }
}

// Libraries are left half way by a callback that fails while its object is freed.
func (c cache[H, K]) failedFree(t *testing.T, world mpi.Comm) {
	calls := 0
	object := expect.Must(c.newObject(world))(t)
	for _, err := range []error{nil, errCallback, nil} {
		key := scoped(c.newKey(nil, func(H, K, any) error { calls++; return err }))(t)
		expect.OK(t, object.SetAttr(key, "value"))
	}
	expect.Is(t, object.Free(), errCallback)
	expect.Equal(t, calls, 3)
	expect.Equal(t, object.Valid(), false)
}

func (c cache[H, K]) copying(t *testing.T, world mpi.Comm) {
	object := scoped(c.newObject(world))(t)
	var doubled K
	doubled = scoped(c.newKey(func(old H, key K, value any) (any, bool, error) {
		expect.Equal(t, old == object && key == doubled, true)
		return 2 * value.(int), true, nil
	}, nil))(t)
	declined := scoped(c.newKey(func(H, K, any) (any, bool, error) { return 1, false, nil }, nil))(t)
	uncopied := scoped(c.newKey(nil, nil))(t)
	for _, key := range []K{doubled, declined, uncopied} {
		expect.OK(t, object.SetAttr(key, 21))
	}
	dup := scoped(c.dup(object))(t)
	holds(t, dup, doubled, 42)
	holds(t, object, doubled, 21)
	lacks(t, dup, declined)
	lacks(t, dup, uncopied)
}

func (c cache[H, K]) failedCopy(t *testing.T, world mpi.Comm) {
	object := scoped(c.newObject(world))(t)
	outcome, live := func() error { return errCallback }, 0
	for _, fails := range []bool{false, true, false} {
		key := scoped(c.newKey(func(_ H, _ K, value any) (any, bool, error) {
			if fails {
				return nil, false, outcome()
			}
			live++
			return "copy", true, nil
		}, func(_ H, _ K, value any) error {
			if value == "copy" {
				live--
			}
			return nil
		}))(t)
		expect.OK(t, object.SetAttr(key, "original"))
	}
	dup, err := c.dup(object)
	expect.Is(t, err, errCallback)
	expect.Equal(t, dup.Valid(), false)
	outcome = func() error { panic("in copy") }
	expect.Equal(t, panicOf(func() { _, _ = c.dup(object) }), "in copy")
	expect.SkipOn(t, workaround.FailedCopyLeaks)
	expect.Equal(t, live, 0)
}

func predefinedAttributes(t *testing.T, world mpi.Comm) {
	get := func(key mpi.CommKeyval) any {
		value, _ := expect.Must2(world.GetAttr(key))(t)
		return value
	}
	bound := get(mpi.TagUb).(int)
	expect.Equal(t, bound >= 32767 && bound < 1<<31, true)
	expect.OK(t, world.Send(mpi.Buffer{}, mpi.ProcNull, bound))
	expect.Is(t, world.Send(mpi.Buffer{}, mpi.ProcNull, bound+1), mpi.ErrTag)
	expect.Equal(t, get(mpi.Io), mpi.AnySource)
	expect.Equal(t, get(mpi.Appnum), 0)
	expect.Equal(t, get(mpi.WtimeIsGlobal), any(expect.From(identity.IntelMPI))) // which says so on one host
	expect.Equal(t, get(mpi.Lastusedcode).(mpi.ErrorCode) >= mpi.ErrLastcode, true)
	if host := get(mpi.Host); host != nil {
		expect.Equal(t, host, mpi.ProcNull)
	}
	if size := get(mpi.UniverseSize); size != nil {
		expect.Equal(t, size.(int) > 0 && size.(int) < 1<<16, true)
	}
	expect.Is(t, world.SetAttr(mpi.TagUb, 1), mpi.ErrKeyval)
	expect.Is(t, world.DeleteAttr(mpi.TagUb), mpi.ErrKeyval)
	expect.Is(t, mpi.TagUb.Free(), mpi.ErrKeyval)

	expect.Equal(t, expect.Must(mpi.Uint64T.Size())(t), 8) // it has the number of WinBase
	memory := make([]float32, 5)
	win := scoped(world.WinCreate(mpi.Slice(memory), mpi.Info{}))(t)
	holds(t, win, mpi.WinBase, unsafe.Pointer(&memory[0]))
	holds(t, win, mpi.WinSize, 20)
	holds(t, win, mpi.WinDispUnit, 4)
	holds(t, win, mpi.WinCreateFlavor, mpi.WinFlavorCreate)
	holds(t, win, mpi.WinModel, mpi.WinUnified)
	expect.Is(t, win.SetAttr(mpi.WinBase, 1), mpi.ErrKeyval)
}

//nolint:staticcheck // The deprecated procedures are the subject.
func deprecatedAttributes(t *testing.T, world mpi.Comm) {
	var deleted []any
	key := expect.Must(mpi.KeyvalCreate(
		func(_ mpi.Comm, _ mpi.CommKeyval, value any) (any, bool, error) {
			return value.(string) + "'", true, nil
		},
		func(_ mpi.Comm, _ mpi.CommKeyval, value any) error { deleted = append(deleted, value); return nil }))(t)
	expect.OK(t, world.AttrPut(key, "x"))
	dup := expect.Must(world.Dup())(t)
	value, found := expect.Must2(dup.AttrGet(key))(t)
	expect.Equal(t, []any{value, found}, []any{"x'", true})
	bound, _ := expect.Must2(world.AttrGet(mpi.TagUb))(t)
	holds(t, world, mpi.TagUb, bound)
	expect.OK(t, world.AttrDelete(key))
	expect.OK(t, mpi.KeyvalFree(key))
	expect.OK(t, dup.Free())
	expect.Equal(t, deleted, []any{"x", "x'"})
}

func attributeOfIdup(t *testing.T, world mpi.Comm) {
	key := scoped(mpi.CommCreateKeyval(func(_ mpi.Comm, _ mpi.CommKeyval, value any) (any, bool, error) { return value, true, nil }, nil))(t)
	comm := scoped(world.Dup())(t)
	expect.OK(t, comm.SetAttr(key, "kept"))
	dup, request := expect.Must2(comm.Idup())(t)
	expect.Must(request.Wait())(t)
	holds(t, dup, key, "kept")
	expect.OK(t, dup.Free())
}

func attributeOfPredefinedType(t *testing.T, _ mpi.Comm) {
	key := scoped(mpi.TypeCreateKeyval(nil, nil))(t)
	expect.OK(t, mpi.Double.SetAttr(key, "metres"))
	holds(t, mpi.Double, key, "metres")
	expect.OK(t, mpi.Double.DeleteAttr(key))
}

func concurrentAttributes(t *testing.T, world mpi.Comm) {
	var group sync.WaitGroup
	for range 4 {
		key := scoped(mpi.CommCreateKeyval(nil, nil))(t)
		group.Go(func() {
			for i := range 100 {
				expect.Is(t, world.SetAttr(key, i), nil)
				value, _, _ := world.GetAttr(key)
				expect.Equal(t, value, any(i))
			}
			expect.Is(t, world.DeleteAttr(key), nil)
		})
	}
	group.Wait()
}
