package libmpi

import "sync"

// A tokens table lends Go values to the library as words that it hands back.
type tokens[T any] struct {
	sync.Mutex
	values map[uintptr]T
	last   uintptr
}

// tokenTag makes tokens unlike any address, and any number that a program would store.
const tokenTag = 0x4d70_0000_0000_0000

func (t *tokens[T]) add(value T) uintptr {
	t.Lock()
	defer t.Unlock()
	t.last++
	t.store(tokenTag|t.last, value)
	return tokenTag | t.last
}

func (t *tokens[T]) put(token uintptr, value T) {
	t.Lock()
	defer t.Unlock()
	t.store(token, value)
}

func (t *tokens[T]) store(token uintptr, value T) {
	if t.values == nil {
		t.values = map[uintptr]T{}
	}
	t.values[token] = value
}

func (t *tokens[T]) get(token uintptr) (value T, ok bool) {
	t.Lock()
	value, ok = t.values[token]
	t.Unlock()
	return value, ok
}

func (t *tokens[T]) drop(token uintptr) {
	t.Lock()
	defer t.Unlock()
	delete(t.values, token)
}

func (t *tokens[T]) clear() {
	t.Lock()
	defer t.Unlock()
	t.values = nil
}

func (t *tokens[T]) len() int {
	t.Lock()
	defer t.Unlock()
	return len(t.values)
}
