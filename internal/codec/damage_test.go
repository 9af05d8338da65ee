package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"
)

type sample struct {
	Node  node
	Any   []any
	Shape shape
	Keys  map[any]int
	Nest  nest
	Rest  everything
}

func samplePayload(tb testing.TB) []byte {
	leaf := &node{Label: "leaf"}
	return bytes.TrimSuffix(marshal(tb, sample{
		Node: node{"top", leaf, []node{{Next: leaf}}, map[string]*node{"k": leaf}},
		Any:  []any{1, "s", []float64{2}, map[string]any{"": nil}, time.Unix(1, 2).UTC()}, Shape: point{1, 2},
		Keys: map[any]int{"a": 1}, Nest: nest{{}, {nil}}, Rest: everything{Common: []map[int]string{{1: "one"}}},
	}), For[sample]().trailer)
}

// decodeAs decodes a payload as if a sender had put the right trailer on it.
func decodeAs[T any](payload []byte) (T, error) {
	return Decode[T](For[T](), slices.Concat(payload, For[T]().trailer), false)
}

func TestCutAndLengthenedMessages(t *testing.T) {
	payload := samplePayload(t)
	for size := range len(payload) + 2 {
		_, err := decodeAs[sample](append(payload, 0)[:size])
		if whole := size == len(payload); whole && err != nil || !whole && !errors.Is(err, ErrType) {
			t.Errorf("%d of %d bytes: %v", size, len(payload), err)
		}
	}
	mismatched[int](t, slices.Concat([]byte{1}, For[int]().trailer), "damaged")
	mismatched[[]int](t, slices.Concat([]byte{7, 1}, For[[]int]().trailer), "damaged")
}

func bounded[T any](t *testing.T, payload []byte) {
	t.Helper()
	For[T]()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	v, err := decodeAs[T](payload)
	runtime.ReadMemStats(&after)
	if used := int(after.TotalAlloc - before.TotalAlloc); !errors.Is(err, ErrType) || used > 100*len(payload)+1<<16 {
		t.Errorf("%T: %d bytes of message took %d of memory, and gave %v", v, len(payload), used, err)
	}
}

func TestFalseLengthsCostNoMemory(t *testing.T) {
	huge := binary.AppendUvarint(nil, 1<<40)
	bounded[string](t, huge)
	bounded[[]string](t, huge)
	bounded[[1][]int](t, huge)
	bounded[map[int]int](t, huge)
	bounded[map[point]node](t, huge)
	bounded[map[struct{}]struct{}](t, huge)
	bounded[*[1 << 24]byte](t, []byte{newTarget})
	// Each level claims a length that the rest of the message could hold.
	bounded[nest](t, bytes.Repeat(binary.AppendUvarint(nil, 10_000), 10_000))
	bounded[nest](t, bytes.Repeat([]byte{2}, 10*MaxDepth))
}

func FuzzDecode(f *testing.F) {
	f.Add(samplePayload(f))
	f.Fuzz(func(t *testing.T, payload []byte) {
		v, err := decodeAs[sample](payload)
		if _, fault := errors.AsType[runtime.Error](err); fault && !bytes.Contains([]byte(err.Error()), []byte("unhashable")) {
			t.Fatal(err)
		}
		if err == nil {
			trip(t, v)
		}
	})
}
