package loader

import (
	"strings"
	"testing"

	"github.com/mpigen/mpigen/libmpi/abi"
)

func TestIdentify(t *testing.T) {
	for _, c := range []struct {
		description    string
		standard       int
		version        string
		family         abi.Family
		major, release int
	}{
		{"Open MPI v4.1.4, package: Debian OpenMPI", 0, "Open MPI 4.1.4", abi.OpenMPI, 4, 4},
		{"MPICH Version:\t3.4a2\nMPICH Release date:", 0, "MPICH 3.4a2", abi.MPICH, 3, 3},
		{"MPICH Version:      5.0.2\n", -1, "MPICH 5.0.2", abi.MPICH, 5, 5},
		{"MPICH Version:      5.0.2\n", 1, "MPICH 5.0.2", abi.Standard, 5, 1},
		{"Open MPI v6.0.0, package: x", 1, "Open MPI 6.0.0", abi.Standard, 6, 1},
		{"Acme MPI\nmore", 1, "Acme MPI", abi.Standard, 0, 1},
		{"Intel(R) MPI Library 2021.11 for Linux* OS\n", 0, "Intel MPI 2021.11", abi.MPICH, 2021, 3},
		{"MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)\n", 0, "Cray MPICH 8.1.28.29", abi.MPICH, 8, 3},
		{"MVAPICH2 Version      :\t2.3.7\n", 0, "MVAPICH 2.3.7", abi.MPICH, 2, 3},
	} {
		l, release, err := identify(c.description, c.standard)
		if err != nil || l.Version != c.version || l.Family != c.family || l.Release.Major != c.major || release.Major != c.release {
			t.Errorf("%+v: got %#v, release %v, %v", c, l, release, err)
		}
	}
}

func TestIdentifyRefusesTheUnknown(t *testing.T) {
	for description, standard := range map[string]int{
		"": 0, "Acme MPI 1.0": -1, "Open MPI v2.1.1": 0, "Open MPI v6.0.0": 0, "MPICH Version: 6.0": -1, "MPICH Version: 5.0": 2,
	} {
		if _, _, err := identify(description, standard); err == nil || !strings.Contains(err.Error(), "not known") {
			t.Errorf("%q with standard ABI %d: got %v", description, standard, err)
		}
	}
}
