package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestExplain(t *testing.T) {
	var out, messages strings.Builder
	if status := run([]string{"explain", "MPI_Gather_c", "mpi_win_free"}, &out, &messages); status != 0 {
		t.Fatalf("status %d: %s", status, &messages)
	}
	for _, want := range []string{
		`MPI_Gather is mpi.Comm.Gather`, `recvbuf +a part for each rank +MPI_Gather.md:\d+`, `root +the root +implied`,
		`sendbuf, .*, root +exchange as Gather`, `the call +exception: no epoch may be open`,
	} {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("got\n%s\nwant %s", &out, want)
		}
	}
	if status := run([]string{"explain", "MPI_Gathr"}, &out, &messages); status != 1 || !strings.Contains(messages.String(), "no page declares MPI_Gathr") {
		t.Errorf("status %d: %s", status, &messages)
	}
}
