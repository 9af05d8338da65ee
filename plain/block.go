package plain

import "fmt"

// Block splits the items 0 to n-1 among ranks, and returns the share of one: the items
// from up to but not including to. The first n%ranks shares are one longer than the
// others. Block panics if n is negative or there is no such rank.
func Block(n, ranks, rank int) (from, to int) {
	if n < 0 || rank < 0 || rank >= ranks {
		panic(fmt.Sprintf("plain.Block: there is no block %d of %d in %d items", rank, ranks, n))
	}
	size, longer := n/ranks, n%ranks
	return rank*size + min(rank, longer), (rank+1)*size + min(rank+1, longer)
}

// Owner returns the rank whose [Block] holds an item. It panics if there is no such item.
func Owner(n, ranks, item int) int {
	if ranks < 1 || item < 0 || item >= n {
		panic(fmt.Sprintf("plain.Owner: there is no item %d of %d on %d ranks", item, n, ranks))
	}
	size, longer := n/ranks, n%ranks
	if item < longer*size+longer {
		return item / (size + 1)
	}
	return (item - longer) / size
}
