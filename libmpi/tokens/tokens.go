package tokens

import "sync"

// A Table table lends Go values to the library as words that it hands back.
type Table[T any] struct {
	sync.Mutex
	Values map[uintptr]T
	last   uintptr
}

// Tag makes tokens unlike any address, and any number that a program would store.
const Tag = 0x4d70_0000_0000_0000

// Add keeps a value, and returns a new token for it.
func (t *Table[T]) Add(value T) uintptr {
	t.Lock()
	defer t.Unlock()
	t.last++
	t.store(Tag|t.last, value)
	return Tag | t.last
}

// Put keeps a value under a token of the caller's.
func (t *Table[T]) Put(token uintptr, value T) {
	t.Lock()
	defer t.Unlock()
	t.store(token, value)
}

func (t *Table[T]) store(token uintptr, value T) {
	if t.Values == nil {
		t.Values = map[uintptr]T{}
	}
	t.Values[token] = value
}

// Get returns the value of a token.
func (t *Table[T]) Get(token uintptr) (value T, ok bool) {
	t.Lock()
	value, ok = t.Values[token]
	t.Unlock()
	return value, ok
}

// Drop forgets a token.
func (t *Table[T]) Drop(token uintptr) {
	t.Lock()
	defer t.Unlock()
	delete(t.Values, token)
}

// Clear forgets all tokens.
func (t *Table[T]) Clear() {
	t.Lock()
	defer t.Unlock()
	t.Values = nil
}

// Len counts the tokens.
func (t *Table[T]) Len() int {
	t.Lock()
	defer t.Unlock()
	return len(t.Values)
}
