package value_test

import (
	"fmt"
	"testing"

	"github.com/mpigen/mpigen/value"
)

type record struct {
	ID    int
	Name  string
	Score float64
	Tags  map[string]int
}

func records(n int) []record {
	all := make([]record, n)
	for k := range all {
		all[k] = record{k, fmt.Sprint("record-", k), float64(k) / 3, map[string]int{"a": k, "b": 2, "c": 3}}
	}
	return all
}

func thereAndBack[T any](v T) func(*testing.B) {
	return func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			message, err := value.Marshal(v)
			if err == nil {
				_, err = value.Unmarshal[T](message)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkCodec times encoding and decoding alone. Trips between ranks are timed in tests/waiting.
func BenchmarkCodec(b *testing.B) {
	b.Run("plain", thereAndBack(struct{ X, Y float64 }{1, 2}))
	b.Run("small", thereAndBack(job{"anneal", map[string]float64{"beta": 0.5}}))
	b.Run("records", thereAndBack(records(10_000)))
}
