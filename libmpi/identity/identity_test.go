package identity

import "testing"

func TestVendorAndBaseAreToldApart(t *testing.T) {
	for description, want := range map[string]Identity{
		"Open MPI v4.1.4, package: Debian OpenMPI":     {"Open MPI 4.1.4", OpenMPI, Release{4, 1}, OpenMPI, Release{4, 1}},
		"MPICH Version:\t3.4a2\nMPICH Release date:":   {"MPICH 3.4a2", MPICH, Release{3, 4}, MPICH, Release{3, 4}},
		"Intel(R) MPI Library 2021.17 for Linux* OS\n": {"Intel MPI 2021.17", IntelMPI, Release{2021, 17}, MPICH, Release{3, 4}},
		"Intel(R) MPI Library 2019 Update 9 for Linux": {"Intel MPI 2019", IntelMPI, Release{2019, 0}, MPICH, Release{3, 3}},
		"MVAPICH2 Version      :\t2.3.7\n":             {"MVAPICH 2.3.7", MVAPICH, Release{2, 3}, MPICH, Release{3, 2}},
		"MVAPICH Version:        4.1\n":                {"MVAPICH 4.1", MVAPICH, Release{4, 1}, MPICH, Release{4, 3}},
		"Acme MPI\nmore":                               {Version: "Acme MPI"},

		"MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)\n": {"Cray MPICH 8.1.28.29", CrayMPICH, Release{8, 1}, MPICH, Release{3, 4}},
		"MPI VERSION    : CRAY MPICH version 9.0.1.498 (ANL base 4.1.2)\n": {"Cray MPICH 9.0.1.498", CrayMPICH, Release{9, 0}, MPICH, Release{4, 1}},
	} {
		if got := Of(description); got != want {
			t.Errorf("%q: got %+v, want %+v", description, got, want)
		}
	}
}
