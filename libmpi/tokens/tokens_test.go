package tokens

import (
	"math/rand/v2"
	"testing"
)

func TestATableAgreesWithAMap(t *testing.T) {
	var table Table[int]
	want, random := map[uintptr]int{}, rand.New(rand.NewPCG(1, 2))
	for step := range 100_000 {
		switch token := Tag | uintptr(random.IntN(200)); random.IntN(1000) {
		case 0:
			table.Clear()
			clear(want)
		case 1, 2, 3, 4, 5, 6, 7, 8, 9, 10:
			table.Drop(token)
			delete(want, token)
		default:
			if random.IntN(10) == 0 {
				table.Put(token, step)
				want[token] = step
			}
			value, present := want[token]
			if got, ok := table.Get(token); got != value || ok != present {
				t.Fatalf("step %d: got %d, %t, want %d, %t", step, got, ok, value, present)
			}
		}
	}
}
