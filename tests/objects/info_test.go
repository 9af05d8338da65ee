package objects

import (
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestInfo(t *testing.T) {
	mpitest.Run(t, 2, all(check{"entries", infoEntries}, check{"refusals", infoRefusals}, check{"environment", infoEnvironment}))
}

//nolint:staticcheck // Get is deprecated, but Open MPI 4 has nothing else.
func entries(t *testing.T, info mpi.Info) map[string]string {
	t.Helper()
	found := map[string]string{}
	for n := range expect.Must(info.GetNkeys())(t) {
		key := expect.Must(info.GetNthkey(n))(t)
		found[key], _ = expect.Must2(info.Get(key))(t)
	}
	return found
}

//nolint:staticcheck // The deprecated procedures are tested too.
func infoEntries(t *testing.T, _ mpi.Comm) {
	long := strings.Repeat("v", 255)
	info := newInfo(t, "colour", "red", "Colour", "grün", "colour", "blue", "long", long)
	dup := scoped(info.Dup())(t)
	expect.OK(t, info.Delete("long"))
	expect.Equal(t, entries(t, info), map[string]string{"colour": "blue", "Colour": "grün"})
	expect.Equal(t, entries(t, dup), map[string]string{"colour": "blue", "Colour": "grün", "long": long})
	for key, want := range map[string]string{"long": long, "absent": ""} {
		length, found := expect.Must2(dup.GetValuelen(key))(t)
		expect.Equal(t, []any{length, found}, []any{len(want), want != ""})
		value, found := expect.Must2(dup.Get(key))(t)
		expect.Equal(t, []any{value, found}, []any{want, want != ""})
		if value, found, err := dup.GetString(key); has(t, "MPI_Info_get_string", err) {
			expect.Equal(t, []any{value, found}, []any{want, want != ""})
		}
	}
}

func infoRefusals(t *testing.T, _ mpi.Comm) {
	info := expect.Must(mpi.InfoCreate())(t)
	expect.Is(t, info.Set("", "v"), mpi.ErrInfoKey)
	expect.Is(t, info.Set(strings.Repeat("k", 300), "v"), mpi.ErrInfoKey)
	expect.Is(t, info.Set("k", strings.Repeat("v", 2000)), mpi.ErrInfoValue)
	expect.Is(t, info.Set("k\x00", "v"), mpi.ErrArg)
	expect.Is(t, info.Delete("absent"), mpi.ErrInfoNokey)
	expect.Is(t, failure(info.GetNthkey(0)), mpi.ErrArg)
	expect.OK(t, info.Free())
	expect.Is(t, failure(info.GetNkeys()), mpi.ErrInfo)
	expect.Is(t, mpi.Info{}.Set("k", "v"), mpi.ErrInfo)
	expect.Is(t, mpi.InfoEnv.Free(), mpi.ErrInfo)
}

func infoEnvironment(t *testing.T, _ mpi.Comm) {
	if expect.From(identity.OpenMPI) {
		expect.Equal(t, entries(t, mpi.InfoEnv)["maxprocs"], "2")
	}
	if info, err := mpi.InfoCreateEnv(); has(t, "MPI_Info_create_env", err) {
		expect.Equal(t, entries(t, scoped(info, nil)(t))["maxprocs"], entries(t, mpi.InfoEnv)["maxprocs"])
	}
}
