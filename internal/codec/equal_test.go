package codec

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"net/url"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"
)

// badBool spoils the one byte in which the messages of two values differ.
func badBool[T any](t *testing.T, off, on T) {
	t.Helper()
	survive(t, off, on)
	without, message := marshal(t, off), alignedCopy(marshal(t, on))
	at := 0
	for message[at] != 1 || without[at] != 0 {
		at++
	}
	message[at] = 0x82
	mismatched[T](t, message, "damaged")
	if _, err := Decode[T](For[T](), message, true); !errors.Is(err, ErrType) {
		t.Errorf("%T, adopted: got %v", on, err)
	}
}

func TestOnlyTrueAndFalseArrive(t *testing.T) {
	type flags struct {
		Count [7]byte
		Bits  [3][3]bool
	}
	one := flags{Bits: [3][3]bool{2: {1: true}}}
	badBool(t, false, true)
	badBool(t, [8]bool{}, [8]bool{7: true})
	badBool(t, []bool{false, false}, []bool{false, true})
	badBool(t, []flags{{}, {}}, []flags{{}, one})
	badBool(t, [][]flags{{{}}}, [][]flags{{one}})
	badBool(t, map[bool]string{false: "a"}, map[bool]string{true: "a"})
	badBool(t, map[string]*flags{"a": {}}, map[string]*flags{"a": &one})
	badBool[any](t, false, true)
	if _, err := Join[[]bool](For[[]bool](), []byte{2}, For[[]bool]().filled); !errors.Is(err, ErrType) {
		t.Errorf("joined: got %v", err)
	}
}

func TestLocksArriveOpen(t *testing.T) {
	type own sync.Mutex
	type counter struct {
		mutex sync.RWMutex
		n     int
	}
	type guarded struct {
		sync.Mutex
		Own      own
		Group    *sync.WaitGroup
		Counters []counter
	}
	sent := &guarded{Group: new(sync.WaitGroup), Counters: []counter{{n: 1}, {n: 2}}}
	sent.Lock()
	(*sync.Mutex)(&sent.Own).Lock()
	sent.Group.Add(1)
	sent.Counters[1].mutex.RLock()
	want := &guarded{Group: new(sync.WaitGroup), Counters: []counter{{n: 1}, {n: 2}}}
	if got := trip(t, sent); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := trip(t, sent.Counters); !reflect.DeepEqual(got, want.Counters) {
		t.Errorf("got %+v", got)
	}
}

// The text forms of these are their names alone.
type (
	shown struct {
		Name string
		Args []string
	}
	shownPrivately struct {
		name string
		args []float64
	}
	// A cached keeps a field to itself, and forgets an exported one.
	cached struct {
		N, Forgotten int
		Big          *big.Rat
		text         *string
	}
	ring struct{ Next *ring }
)

func (s shown) MarshalText() ([]byte, error)           { return []byte(s.Name), nil }
func (s *shown) UnmarshalText(b []byte) error          { s.Name = string(b); return nil }
func (s shownPrivately) MarshalText() ([]byte, error)  { return []byte(s.name), nil }
func (s *shownPrivately) UnmarshalText(b []byte) error { s.name = string(b); return nil }
func (r *ring) MarshalBinary() ([]byte, error)         { return nil, nil }
func (r *ring) UnmarshalBinary([]byte) error           { r.Next = r; return nil }
func (c cached) MarshalBinary() ([]byte, error)        { return []byte(strconv.Itoa(c.N)), nil }

func (c *cached) UnmarshalBinary(b []byte) (err error) {
	c.N, err = strconv.Atoi(string(b))
	c.Big = big.NewRat(2, 1)
	return err
}

func TestMarshalersLoseNothing(t *testing.T) {
	survive(t, shown{"a", []string{"b"}})
	survive(t, shownPrivately{name: "a"})
	refused(t, shownPrivately{"a", []float64{math.NaN()}}, "MarshalText of codec.shownPrivately loses its field args")
	if got := trip(t, cached{N: 4, Big: new(big.Rat).SetInt64(2), text: new("4")}); got.N != 4 {
		t.Errorf("got %+v", got)
	}
	refused(t, cached{Forgotten: 1, Big: big.NewRat(2, 1)}, "loses its field Forgotten")
	refused(t, cached{Big: big.NewRat(3, 1)}, "loses its field Big")
	loop := new(ring)
	loop.Next = loop
	survive(t, loop)

	survive(t, regexp.MustCompile(`^(a|ab)+\d$`))
	refused(t, regexp.MustCompilePOSIX(`a|ab`), "loses its field")
	survive(t, url.URL{Host: "h", Path: "relative"}, url.URL{Scheme: "UP", Host: "a b"}, url.URL{Opaque: "o", Host: "h"},
		url.URL{User: url.User("")}, url.URL{User: url.UserPassword("u", "")})
}

type stored struct {
	Padded []struct {
		A int8
		B float64
	}
	Table map[string][]int32
	Any   any
	When  time.Time
	Err   error
	Next  *stored
}

// Files hold these bytes. If this test fails, raise StoredVersion and keep a reader for the old form.
func TestStoredFormLasts(t *testing.T) {
	const (
		fingerprint = "68859961a601909e"
		golden      = "020100000000000000000000000000004004016100016201016302010000000138236208c07ae9fc000000000000f83f" +
			"010000000000000000000000000000000203555443035554430100"
	)
	v := stored{Table: map[string][]int32{"c": {1}, "a": nil, "b": {}}, Any: 1.5, When: time.Unix(1, 2).UTC(), Err: io.EOF}
	v.Padded = append(v.Padded, struct {
		A int8
		B float64
	}{1, 2})
	memory(unsafe.Pointer(&v.Padded[0]), 8)[3] = 0xff
	for range 10 {
		form, err := Store(For[stored](), v)
		if got := fmt.Sprintf("%016x", For[stored]().Fingerprint()); err != nil || got != fingerprint || hex.EncodeToString(form) != golden {
			t.Fatalf("got %s, %x and %v", got, form, err)
		}
		if got, err := Load[stored](For[stored](), bytes.Clone(form)); err != nil || !reflect.DeepEqual(got, v) {
			t.Fatalf("got %+v and %v", got, err)
		}
	}
	table := map[string]any{}
	table["self"] = table
	if _, err := Store(For[any](), any(table)); err == nil || !strings.Contains(err.Error(), "refers to itself") {
		t.Errorf("got %v", err)
	}
}
