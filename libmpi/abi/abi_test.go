package abi

import (
	"fmt"
	"maps"
	"testing"
)

func TestStandardHeaderAgreesWithTheConstants(t *testing.T) {
	definitions := Standard.Table().Definitions(v(1, 0))
	if len(definitions) != len(Constants) {
		t.Errorf("the header has %d constants, and the list %d", len(definitions), len(Constants))
	}
	for _, c := range Constants {
		if d := definitions[c.Name]; d.Kind != Literal || d.Value != c.Value {
			t.Errorf("%s is %d, but the header has %+v", c.Name, c.Value, d)
		}
	}
}

func TestDefinitionsFollowTheRelease(t *testing.T) {
	table := Table{Oldest: v(4, 0), Newest: v(5, 0), definitions: []Definition{
		{"kept", v(4, 0), Literal, 1, ""}, {"changed", v(4, 0), Literal, 2, ""}, {"dropped", v(4, 0), Literal, 3, ""},
		{"changed", v(5, 0), Literal, 4, ""}, {"dropped", v(5, 0), Absent, 0, ""}, {"added", v(5, 0), Literal, 5, ""},
	}}
	for major, want := range map[int]map[string]int{
		3: {"kept": 1, "changed": 2, "dropped": 3},
		4: {"kept": 1, "changed": 2, "dropped": 3},
		5: {"kept": 1, "changed": 4, "added": 5},
	} {
		got := map[string]int{}
		for name, d := range table.Definitions(v(major, 0)) {
			got[name] = d.Value
		}
		if !maps.Equal(got, want) {
			t.Errorf("release %d: got %v, want %v", major, got, want)
		}
	}
}

func ExampleTable_Definitions() {
	fmt.Println(OpenMPI.Table().Definitions(v(5, 0))["MPI_COMM_WORLD"].Symbol)
	fmt.Printf("%#x\n", MPICH.Table().Definitions(v(4, 0))["MPI_COMM_WORLD"].Value)
	// Output:
	// ompi_mpi_comm_world
	// 0x44000000
}
