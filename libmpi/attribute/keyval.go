package attribute

import (
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/tokens"
)

type keyval struct {
	libmpi.Object
	copy   func(owner, key libmpi.Handle, value any) (any, bool, error)
	delete func(owner, key libmpi.Handle, value any) error
	// token is the extra state of the callbacks. It is zero for a key that Go did not make.
	token uintptr
	// uses counts the user's handle and the attributes that are set, since
	// the library calls back for those after the key is freed.
	uses atomic.Int64
	// shared says that other code knows the key. The attributes that it sets
	// cannot be counted, so the callbacks stay until MPI ends.
	shared atomic.Bool
	// last holds, by object, what compiled Fortran would read of the attributes of those that are being freed.
	last sync.Map
	// lastNumber is the number that the key had before it was freed.
	lastNumber atomic.Int64
}

var keyvals tokens.Table[*keyval]

// ownerKinds gives the kind of object that each kind of key is for.
var ownerKinds = map[libmpi.Kind]libmpi.Kind{libmpi.KindCommKeyval: libmpi.KindComm, libmpi.KindWinKeyval: libmpi.KindWin, libmpi.KindTypeKeyval: libmpi.KindDatatype}

func (k *keyval) discard() {
	k.lastNumber.Store(atomic.LoadInt64(&k.Number))
	k.release()
}

func (k *keyval) release() {
	if k.token != 0 && k.uses.Add(-1) == 0 && !k.shared.Load() {
		keyvals.Drop(k.token)
	}
}

// AttrFunctions passes the copy and delete callbacks of a new key of kind k, the key
// as argument out, and after that their extra state. Either may be nil.
func AttrFunctions[H, K libmpi.AnyHandle](c *libmpi.Call, i, out int, k libmpi.Kind, copyFn func(H, K, any) (any, bool, error), deleteFn func(H, K, any) error) {
	key := libmpi.As[keyval](libmpi.NewObject(k, 0, libmpi.Owned))
	if copyFn != nil {
		key.copy = func(owner, key libmpi.Handle, value any) (any, bool, error) { return copyFn(H(owner), K(key), value) }
	}
	if deleteFn != nil {
		key.delete = func(owner, key libmpi.Handle, value any) error { return deleteFn(H(owner), K(key), value) }
	}
	key.token = keyvals.Add(key)
	key.uses.Store(1)
	c.Arg[i], c.Arg[i+1], c.Arg[out+1] = onCopyAttr.Entry(), onDeleteAttr.Entry(), key.token
	c.Out(out)
	c.Defer(func() {
		if c.Err != nil {
			key.release()
		}
	})
}

// GotKeyval reads the key of AttrFunctions.
func GotKeyval(c *libmpi.Call, i int) libmpi.Handle {
	key, _ := keyvals.Get(c.Arg[i+1])
	key.Raw = uintptr(c.GotInt(i))
	libmpi.Publish(&key.Object)
	return key.Handle()
}

// KeyNumber is Number for the key in a callback, which the user may have freed already.
func KeyNumber(h libmpi.Handle) int {
	if h.Valid() {
		return h.Number(h.Object().Kind)
	}
	return int(libmpi.As[keyval](h.Object()).lastNumber.Load())
}

// copyAttr takes the object, the key, the extra state, the value, and where to put the copy and a flag.
func copyAttr(_ *libmpi.Frame, args *libmpi.CallbackArgs) error {
	*libmpi.PointerTo[int32](args[5]) = 0
	key, _ := keyvals.Get(args[2])
	if key == nil || key.copy == nil {
		return nil
	}
	return libmpi.HandleFor(ownerKinds[key.Kind], args[0], func(owner libmpi.Handle) error {
		value, keep, err := key.copy(owner, key.Handle(), key.valueOf(args[3]))
		if keep && err == nil {
			*libmpi.PointerTo[uintptr](args[4]), *libmpi.PointerTo[int32](args[5]) = key.lend(value), 1
		}
		return err
	})
}

// deleteAttr takes the object, the key, the value and the extra state.
func deleteAttr(caller *libmpi.Frame, args *libmpi.CallbackArgs) error {
	key, _ := keyvals.Get(args[3])
	if key == nil {
		return nil
	}
	if key.delete == nil {
		key.reclaim(args[2])
		return nil
	}
	return libmpi.HandleFor(ownerKinds[key.Kind], args[0], func(owner libmpi.Handle) error {
		if anyShared.Load() {
			defer key.last.Delete(owner.Object())
		}
		run := func() error { return key.delete(owner, key.Handle(), key.valueOf(args[2])) }
		if caller != nil && (libmpi.Finalizing() || libmpi.IsGoing(owner.Object())) {
			// A failure would leave the library's object half freed, so only the Go caller hears of it.
			libmpi.Guard(caller, run)
		} else if err := run(); err != nil {
			return err
		}
		key.reclaim(args[2])
		return nil
	})
}

var onCopyAttr, onDeleteAttr libmpi.Callback

func init() {
	onCopyAttr = libmpi.NewCallback(copyAttr)
	onDeleteAttr = libmpi.NewCallback(deleteAttr)
	for k, owner := range ownerKinds {
		owner.BeforeFree(readForDeletion)
		k.Implement(libmpi.Hooks{
			New:     libmpi.Allocate[keyval],
			Export:  func(o *libmpi.Object) { libmpi.As[keyval](o).share() },
			Discard: func(o *libmpi.Object) { libmpi.As[keyval](o).discard() },
		})
	}
	libmpi.CountCallbacks(func() int { return attributes.Len() + keyvals.Len() })
	libmpi.AtShutdown(func() {
		attributes.Clear()
		keyvals.Clear()
		sharedKeys.Clear()
	})
}
