package parser_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/parser"
)

// BenchmarkLoad reads folders of pages in each format. Prose brings each page to
// 6 KB, a little over the mean of Open MPI's.
func BenchmarkLoad(b *testing.B) {
	pages := samples(b)
	pages["MPIX_Tile_fill.3.gz"] = pages["MPIX_Tile_fill.3"]
	prose := strings.Repeat("Every owner passes the same shape, and a tile of its own that is so large.\n", 68)
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		for _, count := range []int{500, 5000} {
			b.Run(fmt.Sprint(strings.TrimPrefix(name, "MPIX_Tile_fill."), "/", count), func(b *testing.B) {
				dir := b.TempDir()
				for i := range count {
					rename := strings.NewReplacer("Tile_fill", fmt.Sprint("Tile_fill", i), "TILE_FILL", fmt.Sprint("TILE_FILL", i), "Every owner", prose)
					text := rename.Replace(pages[name])
					if strings.HasSuffix(name, ".gz") {
						text = gzipped(text)
					}
					if err := os.WriteFile(filepath.Join(dir, rename.Replace(name)), []byte(text), 0o666); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportAllocs()
				for b.Loop() {
					if n := len(parser.Load(dir).Procedures); n != count {
						b.Fatalf("got %d procedures", n)
					}
				}
			})
		}
	}
}
