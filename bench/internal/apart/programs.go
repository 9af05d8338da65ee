package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/plain"
	"github.com/mpigen/mpigen/value"
)

// Only the making of a program's input is left out of its time.
var programs = map[string]work{
	"program/Heat": whole(heat), "program/CG": whole(conjugateGradients), "program/Sort": whole(sampleSort),
	"program/WordCount": whole(wordCount), "program/BFS": whole(search),
}

func whole(prepare func(size int) func() float64) work {
	return func(size int) (func(), func() float64) {
		program, answer := prepare(size), 0.0
		return func() { answer = program() }, func() float64 { return answer }
	}
}

const steps = 200

// A grid is a rank's rows of a square, within a frame of one cell.
type grid struct {
	cells       []float64
	rows, width int
}

func newGrid(n int) grid {
	from, to := plain.Block(n, ranks, rank)
	return grid{make([]float64, (to-from+2)*(n+2)), to - from, n + 2}
}

func (g grid) row(i int) []float64 { return g.cells[i*g.width:][:g.width] }

func (g grid) exchange() {
	above, below := rank-1, rank+1
	if above < 0 {
		above = mpi.ProcNull
	}
	if below == ranks {
		below = mpi.ProcNull
	}
	get(world.Sendrecv(mpi.Slice(g.row(1)), above, 0, mpi.Slice(g.row(g.rows+1)), below, 0))
	get(world.Sendrecv(mpi.Slice(g.row(g.rows)), below, 0, mpi.Slice(g.row(0)), above, 0))
}

func (g grid) own() []float64 { return g.cells[g.width:][:g.rows*g.width] }

func sum(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

// heat lets a plate of n by n cells at 1 degree cool through its edges.
func heat(n int) func() float64 {
	return func() float64 {
		u, next := newGrid(n), newGrid(n)
		for i := 1; i <= u.rows; i++ {
			for j := range n {
				u.row(i)[1+j] = 1
			}
		}
		for range steps {
			u.exchange()
			for i := 1; i <= u.rows; i++ {
				average(next.row(i), u.row(i-1), u.row(i), u.row(i+1))
			}
			u, next = next, u
		}
		return sum(u.own())
	}
}

// Go's compiler does not vectorize. So the loops over a row keep what they have loaded, and
// cut their slices to one length, which drops the checks of bounds.

func average(out, up, here, down []float64) {
	left, middle, ahead := here[0], here[1], here[2:]
	out, up, down = out[1:][:len(ahead)], up[1:][:len(ahead)], down[1:][:len(ahead)]
	for j, right := range ahead {
		out[j] = 0.25 * (up[j] + down[j] + left + right)
		left, middle = middle, right
	}
}

// laplacian returns the product of the row with its result.
func laplacian(out, up, here, down []float64) (product float64) {
	left, middle, ahead := here[0], here[1], here[2:]
	out, up, down = out[1:][:len(ahead)], up[1:][:len(ahead)], down[1:][:len(ahead)]
	for j, right := range ahead {
		out[j] = 4*middle - up[j] - down[j] - left - right
		product += middle * out[j]
		left, middle = middle, right
	}
	return product
}

// descend returns the square of the new residual.
func descend(x, r, p, q []float64, alpha float64) (rr float64) {
	x, r, q = x[:len(p)], r[:len(p)], q[:len(p)]
	for k := range p {
		x[k] += alpha * p[k]
		r[k] -= alpha * q[k]
		rr += r[k] * r[k]
	}
	return rr
}

// conjugateGradients iterates on Poisson's equation, on n by n points.
func conjugateGradients(n int) func() float64 {
	return func() float64 {
		direction := newGrid(n)
		for i := 1; i <= direction.rows; i++ {
			for j := range n {
				direction.row(i)[1+j] = 1
			}
		}
		p := direction.own()
		x, q, r, rr := make([]float64, len(p)), make([]float64, len(p)), slices.Clone(p)[:len(p)], float64(n*n)
		for range steps {
			direction.exchange()
			pq := 0.0
			for i := 1; i <= direction.rows; i++ {
				pq += laplacian(q[(i-1)*direction.width:], direction.row(i-1), direction.row(i), direction.row(i+1))
			}
			alpha := rr / get(plain.Allreduce(world, pq, mpi.Sum))
			next := get(plain.Allreduce(world, descend(x, r, p, q, alpha), mpi.Sum))
			beta := next / rr
			for k := range p {
				p[k] = r[k] + beta*p[k]
			}
			rr = next
		}
		return sum(x)
	}
}

// radixSort returns the keys in order, in three passes of 11 bits. It spoils its argument.
func radixSort(keys []uint32) []uint32 {
	sorted := make([]uint32, len(keys))
	for shift := 0; shift < 32; shift += 11 {
		var next [2048]int
		for _, key := range keys {
			next[key>>(shift&31)&2047]++
		}
		at := 0
		for digit, count := range next {
			next[digit], at = at, at+count
		}
		for _, key := range keys {
			digit := key >> (shift & 31) & 2047
			sorted[next[digit]] = key
			next[digit]++
		}
		keys, sorted = sorted, keys
	}
	return keys
}

// sampleSort sorts n keys a rank.
func sampleSort(n int) func() float64 {
	input := make([]uint32, n)
	for k := range input {
		input[k] = uint32(random(rank*n + k))
	}
	return func() (answer float64) {
		keys, samples := radixSort(slices.Clone(input)), make([]uint32, ranks)
		for k := range samples {
			samples[k] = keys[k*n/ranks]
		}
		all := get(plain.Allgather(world, samples, nil)).Data
		slices.Sort(all)
		counts, dealt := make([]int, ranks), 0
		for to := range ranks - 1 {
			counts[to], _ = slices.BinarySearch(keys[dealt:], all[(to+1)*ranks])
			dealt += counts[to]
		}
		counts[ranks-1] = n - dealt
		keys = radixSort(get(plain.Alltoall(world, keys, counts, nil)).Data)
		for k := 0; k < len(keys); k += 61 {
			answer += float64(keys[k]) * float64(1+rank+k%13)
		}
		return answer
	}
}

type tally struct {
	Word  string
	Count int
}

// wordCount counts n words a rank, of which some are much commoner than others.
func wordCount(n int) func() float64 {
	var text strings.Builder
	for k := range n {
		r := random(rank*n + k)
		fmt.Fprintf(&text, "w%d ", r>>32%(2<<(r%17)))
	}
	return func() (answer float64) {
		counts := map[string]int{}
		for word := range strings.FieldsSeq(text.String()) {
			counts[word]++
		}
		outgoing := make([][]tally, ranks)
		for word, count := range counts {
			owner := int(crc32.ChecksumIEEE([]byte(word))) % ranks
			outgoing[owner] = append(outgoing[owner], tally{word, count})
		}
		clear(counts)
		for _, tallies := range get(value.Alltoall(context.Background(), world, outgoing)) {
			for _, t := range tallies {
				counts[t.Word] += t.Count
			}
		}
		for word, count := range counts {
			answer += float64(count * count * len(word))
		}
		return answer
	}
}

const degree = 8

// search adds up the distances from vertex 0 in a random graph of 2^scale vertices a rank.
func search(scale int) func() float64 {
	n := 1 << scale
	edges := make([]int32, n*degree)
	for k := range edges {
		edges[k] = int32(random(rank*len(edges)+k) % uint64(ranks*n))
	}
	return func() (answer float64) {
		visited, outgoing, reached := make([]bool, n), make([][]int32, ranks), new(plain.Parts[int32])
		fresh, frontier := make([]bool, n), make([]int32, 0, n)
		if rank == 0 {
			outgoing[0] = []int32{0}
		}
		for level := 0; ; level++ {
			parts := map[int][]int32{}
			for to, vertices := range outgoing {
				parts[to] = vertices
			}
			clear(fresh)
			for _, v := range get(plain.Exchange(world, parts, reached)).Data {
				fresh[int(v)&(n-1)] = true
			}
			frontier = frontier[:0]
			for v := range fresh { // in order, which reads the edges in order
				if fresh[v] && !visited[v] {
					visited[v], frontier = true, append(frontier, int32(v))
				}
			}
			expand(outgoing, frontier, edges, scale)
			found := len(frontier)
			if answer += float64(level * found); get(plain.Allreduce(world, found, mpi.Sum)) == 0 {
				return answer
			}
		}
	}
}

// expand sorts the ends of the frontier's edges by their rank.
func expand(outgoing [][]int32, frontier, edges []int32, scale int) {
	for to := range outgoing {
		outgoing[to] = slices.Grow(outgoing[to][:0], len(frontier)*degree/ranks*9/8)
	}
	for _, v := range frontier {
		for _, w := range edges[v*degree:][:degree] {
			part := &outgoing[w>>(scale&31)]
			*part = append(*part, w)
		}
	}
}
