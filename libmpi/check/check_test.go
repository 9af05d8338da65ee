package check_test

import (
	"flag"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/check"
	"github.com/mpigen/mpigen/mpitest"
)

var everywhere = flag.Bool("everywhere", false, "run each mistake on all libraries, and not on one in turn")

func do(err error) {
	if err != nil {
		panic(err)
	}
}

func got[T any](value T, err error) T {
	do(err)
	return value
}

func ints(n int) mpi.Buffer   { return mpi.Slice(make([]int32, n)) }
func floats(n int) mpi.Buffer { return mpi.Slice(make([]float32, n)) }

func committed(t mpi.Datatype, err error) mpi.Datatype {
	do(err)
	do(t.Commit())
	return t
}

// checked runs a program with checking on.
func checked(t *testing.T, lib mpitest.Library, ranks int, notice time.Duration, program func(world mpi.Comm)) mpitest.Result {
	t.Helper()
	return lib.Call(t, mpitest.Job{Ranks: ranks, Env: []string{"MPIGEN_CHECK=1"}, Timeout: 20 * time.Second}, func() {
		check.Hasten(notice)
		mpi.Main(func(world mpi.Comm) error {
			program(world)
			return nil
		})
	})
}

// A mistake is a program of two ranks, and a pattern for its report.
type mistake struct {
	want    string
	program func(world mpi.Comm)
}

// each makes a program of one function a rank.
func each(ranks ...func(world mpi.Comm)) func(mpi.Comm) {
	return func(world mpi.Comm) {
		if world.Rank() < len(ranks) {
			ranks[world.Rank()](world)
		}
	}
}

var place = regexp.MustCompile(`(\w+)(?:\([^)]*\))? at (\w+\.go):(\d+)`)

// checkPlaces makes sure that each line in a report is ours, and has the call that the report names.
func checkPlaces(t *testing.T, report string) {
	t.Helper()
	for _, match := range place.FindAllStringSubmatch(report, -1) {
		source, _ := os.ReadFile(match[2])
		lines := strings.Split(strings.ToLower(string(source)), "\n")
		name := strings.ToLower(match[1][strings.LastIndexByte(match[1], '_')+1:])
		if name == "finalize" || name == "made" {
			name = "("
		}
		if n, _ := strconv.Atoi(match[3]); !strings.HasSuffix(match[2], "_test.go") || n > len(lines) || !strings.Contains(lines[n-1], name) {
			t.Errorf("%q is not the place of that call", match[0])
		}
	}
}

func TestMistakes(t *testing.T) {
	libraries := mpitest.Libraries(t)
	for i, name := range slices.Sorted(maps.Keys(mistakes)) {
		for k, lib := range libraries {
			if k != i%len(libraries) && !*everywhere {
				continue
			}
			t.Run(name+"/"+lib.Name, func(t *testing.T) {
				result := checked(t, lib, 2, time.Minute, mistakes[name].program)
				want := regexp.MustCompile("(?s)mpigen: " + strings.ReplaceAll(regexp.QuoteMeta(mistakes[name].want), `\.\.\.`, ".*?"))
				if result.ExitCode == 0 || !want.MatchString(result.Output) {
					t.Fatalf("got status %d, want %q in\n%s", result.ExitCode, mistakes[name].want, result.Output)
				}
				checkPlaces(t, result.Output)
			})
		}
	}
}

func TestRightPrograms(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		result := checked(t, lib, 3, time.Minute, func(world mpi.Comm) {
			for _, name := range slices.Sorted(maps.Keys(rightPrograms)) {
				own := got(world.Dup())
				rightPrograms[name](own)
				do(own.Free())
			}
		})
		if result.ExitCode != 0 || strings.Contains(result.Output, "mpigen:") {
			t.Errorf("got status %d\n%s", result.ExitCode, result.Output)
		}
	})
}

func TestALongWaitIsMentionedOnce(t *testing.T) {
	result := checked(t, mpitest.Libraries(t)[0], 2, 200*time.Millisecond, func(world mpi.Comm) {
		for range 2 {
			time.Sleep(time.Duration(world.Rank()) * time.Second)
			do(world.Barrier())
		}
	})
	if result.ExitCode != 0 || strings.Count(result.Output, "still waiting") != 1 || !strings.Contains(result.Output, "rank 0 is in Barrier at check_test.go") {
		t.Errorf("got status %d\n%s", result.ExitCode, result.Output)
	}
}

func TestOnlyLocalChecks(t *testing.T) {
	lib := mpitest.Libraries(t)[0]
	t.Run("serialized", func(t *testing.T) {
		result := lib.Call(t, mpitest.Job{Ranks: 2, Env: []string{"MPIGEN_CHECK=1"}}, func() {
			mpi.MainSerialized(func(world mpi.Comm) error {
				mistakes["request never waited for"].program(world)
				return nil
			})
		})
		if !strings.Contains(result.Output, "checking only each rank's own") || !strings.Contains(result.Output, "has not waited for Irecv") {
			t.Error(result.Output)
		}
	})
	t.Run("on one rank", func(t *testing.T) {
		pi := mpitest.Build(t, "../../examples/pi")
		result := lib.Exec(t, mpitest.Job{}, "-n", "1", "env", "MPIGEN_CHECK=1", pi, ":", "-n", "1", "env", "MPIGEN_CHECK=0", pi)
		if result.ExitCode != 0 || !strings.Contains(result.Output, "not all ranks have MPIGEN_CHECK") {
			t.Error(result.Output)
		}
	})
}
