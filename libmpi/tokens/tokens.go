package tokens

import (
	"sync"
	"sync/atomic"
)

// A Table lends Go values to the library as words that it hands back.
type Table[T any] struct {
	mutex  sync.Mutex
	values map[uintptr]T
	last   uintptr
	// popular answers without the lock. One miss in admitEvery takes a place, so a token that is used once seldom does.
	popular [64]atomic.Pointer[entry[T]]
	misses  uint
}

type entry[T any] struct {
	token uintptr
	value T
}

const admitEvery = 31

func (t *Table[T]) place(token uintptr) *atomic.Pointer[entry[T]] {
	return &t.popular[token%uintptr(len(t.popular))]
}

func (t *Table[T]) evict(token uintptr) {
	if e := t.place(token).Load(); e != nil && e.token == token {
		t.place(token).Store(nil)
	}
}

// Tag makes tokens unlike any address, and any number that a program would store.
const Tag = 0x4d70_0000_0000_0000

// Add keeps a value, and returns a new token for it.
func (t *Table[T]) Add(value T) uintptr {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.last++
	t.store(Tag|t.last, value)
	return Tag | t.last
}

// Put keeps a value under a token of the caller's.
func (t *Table[T]) Put(token uintptr, value T) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.store(token, value)
}

func (t *Table[T]) store(token uintptr, value T) {
	if t.values == nil {
		t.values = map[uintptr]T{}
	}
	t.evict(token)
	t.values[token] = value
}

// Get returns the value of a token.
func (t *Table[T]) Get(token uintptr) (value T, ok bool) {
	if e := t.place(token).Load(); e != nil && e.token == token {
		return e.value, true
	}
	t.mutex.Lock()
	value, ok = t.values[token]
	if t.misses++; ok && t.misses%admitEvery == 0 {
		t.place(token).Store(&entry[T]{token, value})
	}
	t.mutex.Unlock()
	return value, ok
}

// Drop forgets a token.
func (t *Table[T]) Drop(token uintptr) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.evict(token)
	delete(t.values, token)
}

// Clear forgets all tokens, and returns their values.
func (t *Table[T]) Clear() (values []T) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for token, value := range t.values {
		t.evict(token)
		values = append(values, value)
	}
	t.values = nil
	return values
}

// Len counts the tokens.
func (t *Table[T]) Len() int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return len(t.values)
}
