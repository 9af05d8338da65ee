package examples

import (
	"encoding/binary"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/mpitest"
)

// An odd size makes the blocks unequal, and the heat crosses every border well before the end.
const plateSize, lastStep = 15, 24

// serialPlate solves the problem without MPI.
func serialPlate() (cells []float64) {
	var plate [plateSize + 2][plateSize + 2]float64
	for j := range plate[0] {
		plate[0][j] = 100
	}
	for range lastStep {
		old := plate
		for i := 1; i <= plateSize; i++ {
			for j := 1; j <= plateSize; j++ {
				plate[i][j] = (old[i-1][j] + old[i+1][j] + old[i][j-1] + old[i][j+1] + old[i][j]) / 5
			}
		}
	}
	for _, row := range plate[1 : plateSize+1] {
		cells = append(cells, row[1:plateSize+1]...)
	}
	return cells
}

func TestHeat(t *testing.T) {
	program, want := mpitest.Build(t, "./heat"), serialPlate()
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		solve := func(t *testing.T, dir string, ranks, steps int) string {
			return output(t, lib, ranks, program, "-size", strconv.Itoa(plateSize), "-steps", strconv.Itoa(steps), "-every", "20",
				"-checkpoint", filepath.Join(dir, "state"), "-png", filepath.Join(dir, "plate.png"))
		}
		for _, ranks := range []int{1, 2, 4} {
			t.Run(fmt.Sprint(ranks, " ranks"), func(t *testing.T) {
				dir := t.TempDir()
				checkPlate(t, solve(t, dir, ranks, lastStep), dir, 0, want)
			})
		}
		t.Run("restart", func(t *testing.T) {
			dir := t.TempDir()
			solve(t, dir, 2, 18)
			checkPlate(t, solve(t, dir, 4, lastStep), dir, 18, want)

			result := lib.Exec(t, mpitest.Job{Ranks: 1}, program, "-size", "9", "-checkpoint", filepath.Join(dir, "state"))
			if result.ExitCode == 0 || !strings.Contains(result.Output, "not the checkpoint of a plate of size 9") {
				t.Errorf("with another plate's checkpoint: got %+v", result)
			}
		})
	})
}

// checkPlate compares all that a run printed and wrote with the wanted cells.
func checkPlate(t *testing.T, printed, dir string, firstStep int, want []float64) {
	t.Helper()
	var sum float64
	for _, cell := range want {
		sum += cell
	}
	expect(t, printed, regexp.QuoteMeta(fmt.Sprintf("steps %d to %d: mean temperature %v", firstStep, lastStep, sum/float64(len(want)))))

	var saved struct {
		Size, Step int64
		Cells      [plateSize * plateSize]float64
	}
	if err := binary.Read(open(t, dir, "state"), binary.NativeEndian, &saved); err != nil {
		t.Fatal(err)
	}
	if saved.Size != plateSize || saved.Step != lastStep || !slices.Equal(saved.Cells[:], want) {
		t.Errorf("the checkpoint holds %v, want the cells %v", saved, want)
	}

	picture, err := png.Decode(open(t, dir, "plate.png"))
	if err != nil {
		t.Fatal(err)
	}
	for i, cell := range want {
		// Red, green and blue each light up over a third of the range.
		r, g, b, _ := picture.At(i%plateSize, i/plateSize).RGBA()
		if shown := 100 * float64(r+g+b) / (3 * 0xffff); shown < cell-0.2 || shown > cell+0.2 {
			t.Fatalf("pixel %d shows %.1f degrees, want %.1f", i, shown, cell)
		}
	}
}

func open(t *testing.T, dir, name string) *os.File {
	t.Helper()
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}
