package codec

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand"
	"net"
	"net/netip"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/quick"
	"time"
	_ "time/tzdata"
	"unsafe"
)

type (
	point struct{ x, y int8 }
	shape interface{ area() int }
	named map[string]float64
	node  struct {
		Label    string
		Next     *node
		Children []node
		Links    map[string]*node
	}
	base    struct{ Name string }
	derived struct {
		base
		_     int
		Stamp time.Time
	}
	dated struct {
		time.Time
		Note string
	}
	nest []nest
)

func (p point) area() int { return int(p.x) * int(p.y) }

func init() {
	if err := errors.Join(Register[point](), Register[*node]()); err != nil {
		panic(err)
	}
}

func marshal[T any](tb testing.TB, v T) []byte {
	tb.Helper()
	message, err := Append(For[T](), nil, v)
	if err != nil {
		tb.Fatal(err)
	}
	return message
}

func trip[T any](t *testing.T, v T) T {
	t.Helper()
	message := marshal(t, v)
	got, err := Decode[T](For[T](), message, false)
	if err != nil {
		t.Fatalf("%T: %v", v, err)
	}
	clear(message) // the value must not refer to it
	return got
}

func survive[T any](t *testing.T, values ...T) {
	t.Helper()
	for _, v := range values {
		if got := trip(t, v); !reflect.DeepEqual(got, v) {
			t.Errorf("sent %#v, got %#v", v, got)
		}
	}
}

func TestValuesArriveEqual(t *testing.T) {
	survive(t, struct{}{})
	survive(t, point{1, -2})
	survive(t, "", "\xff\x00 é", strings.Repeat("long", 100))
	survive(t, nil, []byte{}, []byte{0}, []byte{1})
	survive(t, nil, []complex128{}, []complex128{1 + 2i})
	survive(t, nil, []struct{}{}, make([]struct{}, 1<<40)[:3])
	survive(t, nil, [][]int{}, [][]int{nil, {}, {1}})
	survive(t, nil, []string{}, []string{"", "a"})
	survive(t, [2]string{"a", "b"})
	survive(t, nil, named{}, named{"a": 1, "": 2})
	survive(t, nil, map[point][]string{}, map[point][]string{{1, 2}: {"a"}, {3, 4}: nil})
	survive(t, map[struct{}]struct{}{{}: {}})
	survive(t, map[any]bool{1: true, "1": true, nil: false})
	survive(t, nil, new(int), new(7))
	survive(t, []**int{nil, new(*int), new(new(3))})
	survive(t, node{"a", &node{Label: "b"}, []node{{}}, map[string]*node{"n": nil}})
	survive(t, derived{base: base{"inner"}})
	survive(t, dated{time.Unix(5, 6).UTC(), "a promoted MarshalBinary would drop this"})
	survive[any](t, nil, 1, int8(1), 1.0, float32(1), "s", []any{nil, []int{}}, map[string]any{"k": point{1, 2}}, (*node)(nil), time.Second)
	survive[shape](t, nil, point{2, 3})
	survive(t, new(big.Int).Lsh(big.NewInt(-3), 200))
	survive(t, *big.NewRat(1, 3))
	survive(t, new(big.Float).SetPrec(300).SetInt64(3).Text('p', 0))
	survive(t, netip.MustParseAddr("fe80::1%eth0"))
	survive(t, nil, net.IP{1, 2, 3, 4})
	survive(t, url.URL{Scheme: "s", User: url.UserPassword("u", "p"), Host: "h"})
}

func TestFloatsKeepTheirBits(t *testing.T) {
	for _, bits := range []uint64{1 << 63, 0x7ff8000000000123, 0xfff0000000000001, 1} {
		x := math.Float64frombits(bits)
		got := trip(t, struct {
			Field  float64
			Common map[string]float64
			Key    map[float64]string
			Any    any
		}{x, map[string]float64{"": x}, map[float64]string{x: ""}, x})
		all := []float64{got.Field, got.Common[""], got.Any.(float64)}
		for key := range got.Key {
			all = append(all, key)
		}
		for k := range 4 {
			if math.Float64bits(all[k]) != bits {
				t.Errorf("%#x in place %d became %#x", bits, k, math.Float64bits(all[k]))
			}
		}
	}
}

func TestTimesKeepTheirLocation(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	if got := trip(t, time.Time{}); got != (time.Time{}) {
		t.Errorf("the zero time became %#v", got)
	}
	for _, location := range []*time.Location{time.UTC, time.Local, paris, time.FixedZone("CET", 3600), time.FixedZone("", -4321)} {
		sent := time.Date(2020, 1, 2, 3, 4, 5, 6, location)
		got := trip(t, sent)
		if fmt.Sprint(got, got.AddDate(0, 6, 0), got.Location()) != fmt.Sprint(sent, sent.AddDate(0, 6, 0), location) {
			t.Errorf("sent %v in %v, got %v in %v", sent, location, got, got.Location())
		}
	}
}

func TestEqualPointersStayEqual(t *testing.T) {
	shared := &node{}
	for range 100 { // 2^100 paths
		shared = &node{Next: shared, Links: map[string]*node{"again": shared}}
	}
	got := trip(t, []any{shared, node{Next: shared}.Next})
	if top := got[0].(*node); top != got[1] || top.Next != top.Links["again"] || top.Next == top.Next.Next {
		t.Error("the pointers are shared differently")
	}
}

type everything struct {
	Text    []string
	Plain   []struct{ A, B int16 }
	Array   [2]*float32
	Common  []map[int]string
	General map[[2]int8]map[string][]byte
	Flags   struct {
		On   bool
		Name string
		Z    complex64
	}
}

func TestRandomValues(t *testing.T) {
	same := func(v everything) bool { return reflect.DeepEqual(trip(t, v), v) }
	if err := quick.Check(same, &quick.Config{MaxCount: 20, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func refused[T any](t *testing.T, v T, cause string) {
	t.Helper()
	if _, err := Append(For[T](), nil, v); !errors.Is(err, ErrUnsendable) || !strings.Contains(err.Error(), cause) {
		t.Errorf("%T: got %v, want ErrUnsendable with %q", v, err, cause)
	}
}

type stubborn struct{ panics *bool }

func (s stubborn) MarshalText() ([]byte, error) {
	if *s.panics {
		panic("out of ink")
	}
	return nil, io.ErrShortWrite
}

func (*stubborn) UnmarshalText([]byte) error { return nil }

func TestWhatWouldNotArriveIsRefused(t *testing.T) {
	type secret struct {
		Name string
		key  int
	}
	refused(t, []secret{{key: 1}}, "secret[…].key is unexported")
	refused(t, struct{ Done chan int }{}, ".Done is a chan")
	refused(t, map[string]func(){}, "is a func")
	refused(t, map[chan int]int{}, "a key of")
	refused(t, unsafe.Pointer(nil), "unsafe.Pointer")
	refused(t, &struct {
		mutex sync.Mutex
		Name  string
	}{}, ".mutex is unexported")
	refused[any](t, base{}, "value.Register[codec.base]")
	refused[any](t, io.EOF, "unexported")
	refused(t, stubborn{new(false)}, "short write")
	refused(t, stubborn{new(true)}, "out of ink")

	ring := &node{}
	ring.Next = &node{Links: map[string]*node{"back": ring}}
	refused(t, ring, "refers to itself")
	slice := nest{nil, nil}
	slice[0], slice[1] = slice, slice
	refused(t, slice, "refers to itself")
	table := map[string]any{}
	table["self"] = table
	refused(t, table, "refers to itself")
}

func TestDepthLimit(t *testing.T) {
	var list *node
	for range MaxDepth {
		list = &node{Next: list}
	}
	length := 0
	for n := trip(t, list); n != nil; n = n.Next {
		length++
	}
	if length != MaxDepth {
		t.Errorf("a list of %d arrived with %d", MaxDepth, length)
	}
	refused(t, &node{Next: list}, "nests more than")
}

func mismatched[T any](t *testing.T, message []byte, cause string) {
	t.Helper()
	v, err := Decode[T](For[T](), message, false)
	if !errors.Is(err, ErrType) || !strings.Contains(err.Error(), cause) || !reflect.ValueOf(&v).Elem().IsZero() {
		t.Errorf("got %v and %v, want ErrType with %q", v, err, cause)
	}
}

func TestOtherTypesAreErrors(t *testing.T) {
	mismatched[float64](t, marshal(t, int64(1)), `want float64, got "int64"`)
	mismatched[int64](t, marshal(t, time.Second), "time.Duration")
	mismatched[[]int32](t, marshal(t, []float32{1}), "[]float32")
	mismatched[any](t, marshal(t, 1), `"int"`)
	mismatched[int](t, nil, "0 bytes that package value did not send")
	mismatched[[]byte](t, []byte("any old bytes, and enough of them"), "did not send")
	outer := marshal(t, base{"a"})
	type base struct{ Title string }
	mismatched[base](t, outer, "defines codec.base differently")
}

func TestRegisteringLookalikes(t *testing.T) {
	type point struct{ x, y int8 }
	if err := Register[point](); err == nil {
		t.Errorf("%#v was registered beside its namesake", point{1, 2})
	}
}

func TestAdoptedSliceIsTheMessage(t *testing.T) {
	message := alignedCopy(marshal(t, []float64{1, 2}))
	got, err := Decode[[]float64](For[[]float64](), message, true)
	if err != nil || cap(got) != 2 || got[1] != 2 || unsafe.Pointer(&got[0]) != unsafe.Pointer(&message[0]) {
		t.Errorf("got %v and %v", got, err)
	}
}
