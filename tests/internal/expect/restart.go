package expect

import (
	"os"
	"testing"
	"time"

	"github.com/mpigen/mpigen/mpitest"
)

// AwaitRestart waits, once in a job, until all its ranks have ended their last session and the
// launcher has had time to notice. Open MPI 5 can hang or fail if one starts again before that.
func AwaitRestart(t *testing.T, ranks int) {
	t.Helper()
	const pause = 20 * time.Millisecond
	dir := mpitest.SharedDir(t) + "/ended"
	OK(t, os.MkdirAll(dir, 0o700))
	Must(os.MkdirTemp(dir, "rank"))(t)
	for len(Must(os.ReadDir(dir))(t)) < ranks {
		time.Sleep(pause)
	}
	time.Sleep(pause)
}
