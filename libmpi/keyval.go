package libmpi

import "sync/atomic"

type keyval struct {
	Object
	copy   func(owner, key Handle, value any) (any, bool, error)
	delete func(owner, key Handle, value any) error
	// token is the extra state of the callbacks. It is zero for a key that Go did not make.
	token uintptr
	// uses counts the user's handle and the attributes that are set, since
	// the library calls back for those after the key is freed.
	uses atomic.Int64
	// shared says that other code knows the key. The attributes that it sets
	// cannot be counted, so the callbacks stay until MPI ends.
	shared atomic.Bool
	// lastNumber is the number that the key had before it was freed.
	lastNumber atomic.Int64
}

var keyvals tokens[*keyval]

// ownerKind is the kind of object that keys of kind k are for.
func (k Kind) ownerKind() Kind {
	return [...]Kind{KindComm, KindWin, KindDatatype}[k-KindCommKeyval]
}

func (k *keyval) release() {
	if k.token != 0 && k.uses.Add(-1) == 0 && !k.shared.Load() {
		keyvals.drop(k.token)
	}
}

// AttrFunctions passes the copy and delete callbacks of a new key of kind k, and
// after the key, their extra state. Either may be nil.
func AttrFunctions[H, K AnyHandle](c *Call, i int, k Kind, copyFn func(H, K, any) (any, bool, error), deleteFn func(H, K, any) error) {
	key := as[keyval](newObject(k, 0, owned))
	if copyFn != nil {
		key.copy = func(owner, key Handle, value any) (any, bool, error) { return copyFn(H(owner), K(key), value) }
	}
	if deleteFn != nil {
		key.delete = func(owner, key Handle, value any) error { return deleteFn(H(owner), K(key), value) }
	}
	key.token = keyvals.add(key)
	key.uses.Store(1)
	c.arg[i], c.arg[i+1], c.arg[i+3] = onCopyAttr.entry(), onDeleteAttr.entry(), key.token
	c.Out(i + 2)
	c.later(func() {
		if c.err != nil {
			key.release()
		}
	})
}

// GotKeyval reads the key of AttrFunctions.
func (c *Call) GotKeyval(i int) Handle {
	key, _ := keyvals.get(c.arg[i+1])
	key.raw = uintptr(c.GotInt(i))
	publish(&key.Object)
	return Handle{&key.Object}
}

// KeyNumber is Number for the key in a callback, which the user may have freed already.
func KeyNumber(h Handle) int {
	if h.Valid() {
		return h.Number(h.obj.kind)
	}
	return int(as[keyval](h.obj).lastNumber.Load())
}

func init() {
	callbacks[onCopyAttr] = copyAttr
	callbacks[onDeleteAttr] = deleteAttr
}

// copyAttr takes the object, the key, the extra state, the value, and where to put the copy and a flag.
func copyAttr(_ *frame, args *callbackArgs) error {
	*foreign[int32](args[5]) = 0
	key, _ := keyvals.get(args[2])
	if key == nil || key.copy == nil {
		return nil
	}
	return handleFor(key.kind.ownerKind(), args[0], func(owner Handle) error {
		value, keep, err := key.copy(owner, Handle{&key.Object}, key.valueOf(args[3]))
		if keep && err == nil {
			*foreign[uintptr](args[4]), *foreign[int32](args[5]) = key.lend(value), 1
		}
		return err
	})
}

// deleteAttr takes the object, the key, the value and the extra state.
func deleteAttr(caller *frame, args *callbackArgs) error {
	key, _ := keyvals.get(args[3])
	if key == nil {
		return nil
	}
	if key.delete == nil {
		key.reclaim(args[2])
		return nil
	}
	return handleFor(key.kind.ownerKind(), args[0], func(owner Handle) error {
		run := func() error { return key.delete(owner, Handle{&key.Object}, key.valueOf(args[2])) }
		if caller != nil && (finalizing.Load() || isGoing(owner.obj)) {
			// A failure would leave the library's object half freed, so only the Go caller hears of it.
			guard(caller, run)
		} else if err := run(); err != nil {
			return err
		}
		key.reclaim(args[2])
		return nil
	})
}
