// Package mpitest runs ordinary Go tests on several MPI ranks.
//
//	func TestBarrier(t *testing.T) {
//		mpitest.Run(t, 3, func(t *testing.T, world mpi.Comm) {
//			if err := world.Barrier(); err != nil {
//				t.Fatal(err)
//			}
//		})
//	}
//
// [Run] starts the test binary again under mpiexec, so the code that leads up to
// it runs once in the go test process and once in every rank. It does so for each
// launcher that the MPIEXECS variable lists, or for the one on PATH. Without a
// launcher the test is skipped, unless CI is set.
//
// [Benchmark] does the same for benchmarks. With -cpuprofile and its kin, each rank writes a profile.
//
// [Each], [Library.Call] and [Library.Exec] serve tests that start MPI
// themselves, run other programs, or expect the job to fail.
package mpitest
