package mpitest

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

// The go test process tells the ranks, through these variables:
const (
	testVariable      = "MPITEST_TEST"      // the name of the test that launched them
	librariesVariable = "MPITEST_LIBRARIES" // the result of Libraries, as JSON
	dirVariable       = "MPITEST_DIR"       // the job's folder
	rankVariable      = "MPITEST_RANK"      // their rank; spawned processes have none
)

// perRank is a shell script that gives each rank a log of its own, so that lines
// and stack dumps do not mix, and nothing is lost when the launcher kills a job.
const perRank = `export ` + rankVariable + `="${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PMIX_RANK:-${PMI_ID:-$SLURM_PROCID}}}}"
exec "$@" -test.outputdir="$` + dirVariable + `/$` + rankVariable + `" >"$` + dirVariable + `/$` + rankVariable + `.log" 2>&1`

func inRank() bool { return os.Getenv(testVariable) != "" }

// SharedDir returns an empty folder that all the ranks of a job see, and that is
// removed afterwards. In contrast, t.TempDir gives each rank its own.
func SharedDir(t testing.TB) string {
	t.Helper()
	if !inRank() {
		t.Fatal("mpitest: SharedDir is for the function given to Run or Call")
	}
	return filepath.Join(os.Getenv(dirVariable), "shared")
}

// Call runs f on the job's ranks, and leaves Init and Finalize to it. A rank exits
// when f returns, with a status of 1 if f failed t. Each line of a rank's output
// begins with "rank N: ". As with [Library.Exec], the job may fail.
//
// A test can make one Call or Run on a library; use subtests for more.
func (lib Library) Call(t *testing.T, job Job, f func()) Result {
	t.Helper()
	if isTarget(t) {
		begin()
		f()
		t.SkipNow() // the rest of the test is about the result
	}
	result, _ := lib.launchTest(t, job)
	return result
}

// done is set once this rank has come to its function.
var done atomic.Bool

// begin prepares a rank for its function. The SIGQUIT of a timeout then prints the
// program's stacks alone, without the runtime's and the registers.
func begin() {
	done.Store(true)
	quit := make(chan os.Signal, 1)
	signal.Notify(quit, syscall.SIGQUIT)
	go func() {
		<-quit
		_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 2)
		os.Exit(2)
	}()
}

// isTarget reports whether this process is a rank that was launched to run t.
func isTarget(t testing.TB) bool {
	t.Helper()
	if inRank() && (os.Getenv(testVariable) != t.Name() || done.Load()) {
		t.Fatalf("mpitest: a rank of %s came to another job; give each job a subtest of its own", os.Getenv(testVariable))
	}
	return inRank()
}

// leaveIfDone keeps a rank from running the code that follows its job.
func leaveIfDone(t *testing.T) {
	if done.Load() && strings.HasPrefix(os.Getenv(testVariable), t.Name()+"/") {
		t.SkipNow()
	}
}

// launched holds the tests that have a job.
var launched sync.Map

// launchTest runs the test binary on the job's ranks, for t alone. It also returns the job's folder.
func (lib Library) launchTest(t *testing.T, job Job, flags ...string) (Result, string) {
	t.Helper()
	if _, again := launched.LoadOrStore(t, true); again {
		t.Fatal("mpitest: this test already had a job; give each job a subtest of its own")
	}
	return lib.launchSelf(t, job, t.Name(), append(flags, "-test.run="+narrow(flagValue("test.run"), t.Name()))...)
}

// launchSelf runs the test binary with flags that lead its ranks to the job of the test or benchmark target.
func (lib Library) launchSelf(t testing.TB, job Job, target string, flags ...string) (Result, string) {
	t.Helper()
	if job.Ranks < 1 {
		t.Fatalf("mpitest: a job needs at least one rank, not %d", job.Ranks)
	}
	dir := t.TempDir()
	err := os.Mkdir(filepath.Join(dir, "shared"), 0o700)
	for rank := range job.Ranks {
		err = cmp.Or(err, os.Mkdir(rankDir(dir, rank), 0o700))
	}
	if err != nil {
		t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	libraries, err := json.Marshal(Libraries(t))
	if err != nil {
		t.Fatal(err)
	}
	job.Env = slices.Concat(job.Env, []string{testVariable + "=" + target, librariesVariable + "=" + string(libraries), dirVariable + "=" + dir})
	if trace := os.Getenv("MPIGEN_TRACE"); trace != "" {
		job.Env = slices.Insert(job.Env, 0, "MPIGEN_TRACE="+filepath.Join(trace, fileName(t.Name())))
	}
	defer collectProfiles(t, dir, t.Name(), job.Ranks)
	command := slices.Concat([]string{"sh", "-c", perRank, "sh", self}, inheritedFlags(), profileFlags(), flags)
	return lib.launch(t, job, command, func(output string) string {
		var logs strings.Builder
		for rank := range job.Ranks {
			logs.WriteString(label(fmt.Sprintf("rank %d: ", rank), t.Name(), readLog(dir, rank)))
		}
		return logs.String() + label("", t.Name(), output) // spawned processes print there
	}), dir
}

func rankDir(dir string, rank int) string { return filepath.Join(dir, fmt.Sprint(rank)) }

func readLog(dir string, rank int) string {
	log, _ := os.ReadFile(rankDir(dir, rank) + ".log") // a rank may never have started
	return string(log)
}

// inheritedFlags returns the flags that make a rank run its test as this process would.
func inheritedFlags() (flags []string) {
	inherited := []string{
		"test.short", "test.skip", "test.failfast", "test.fullpath", "test.parallel", "test.gocoverdir",
		"test.benchmem", "test.memprofilerate", "test.blockprofilerate", "test.mutexprofilefraction",
	}
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") || slices.Contains(inherited, f.Name) {
			flags = append(flags, "-"+f.Name+"="+f.Value.String())
		}
	})
	return flags
}

// label puts a prefix before each line of a log. It drops the testing package's
// progress lines, but names the subtest that a message comes from.
func label(prefix, test, log string) string {
	var out strings.Builder
	shown, current := test, test
	for line := range strings.Lines(log) {
		fields := strings.Fields(line)
		switch first := strings.Join(fields[:min(2, len(fields))], " "); {
		case len(fields) == 3 && fields[0] == "===":
			current = fields[2]
		case len(fields) == 4 && fields[0] == "---" && (fields[1] == "PASS:" || !strings.HasPrefix(fields[2], test+"/")):
		case first == "PASS", first == "FAIL", strings.HasPrefix(line, "coverage: "):
		default:
			if current != shown && !strings.HasPrefix(first, "---") {
				fmt.Fprintf(&out, "%sin %s:\n", prefix, current)
				shown = current
			}
			fmt.Fprintf(&out, "%s%s\n", prefix, strings.TrimSuffix(line, "\n"))
		}
	}
	return out.String()
}
