package parser_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestABrokenPageIsReportedUnderAnyName(t *testing.T) {
	for _, text := range []string{
		"NAME\n    MPIX_Spin - turns\n\nSYNTAX\n    lost",
		"SYNOPSIS\n    int MPIX_Spin MPI_Comm comm)",
		"MPIX_Spin - turns a ring\n\nint MPIX_Spin MPI_Comm comm)",
		"# MPIX_Spin\n\n## SYNTAX\n\n```c\nint MPIX_Spin\n```",
	} {
		if errors := load("7.txt", text).Errors; len(errors) != 1 || !strings.Contains(errors[0].Message, "found no MPI procedure") {
			t.Errorf("%q: got %v", text, errors)
		}
	}
}

func TestOmissions(t *testing.T) {
	equal(t, fmt.Sprint(load("a.3", goodRoff+"int MPIX_Spin MPI_Comm comm)").Omissions),
		"[a.3:3: MPIX_Spin is named here, but has no declaration that can be read]")
	equal(t, fmt.Sprint(load("a.3", goodRoff, "b.3", goodRoff+"USE MPI\nMPI_GOOD(N)\n").Omissions),
		"[a.3:2: MPI_Good is declared twice; this page is passed over, and b.3:2 is used]")
	equal(t, len(load("a.3", goodRoff, "b.3", ".so a.3").Omissions), 0)
}

func TestAnyPrototypeWithAnMPITypeIsRead(t *testing.T) {
	for prototype, want := range map[string]string{
		"double acme_norm(MPI_Comm comm);":  "double acme_norm(in MPI_Comm comm) [c]",
		"void acme_stop(MPI_Comm comm)":     "void acme_stop(in MPI_Comm comm) [c]",
		"AcmeCode AcmeStop(MPI_Comm comm);": "AcmeCode AcmeStop(in MPI_Comm comm) [c]",
		"MPI_Comm acme_world(void);":        "MPI_Comm acme_world() [c]",
		"int big_add(mpi_t sum);":           "",
	} {
		equal(t, sketch(load("acme.3", ".SH SYNOPSIS\n"+prototype)), want)
	}
}

func TestReadmesAreSilent(t *testing.T) {
	result := load("README", "MPIX_Spin - turns a ring\n\nSee its page.", "README.md", "# Use\n\n```c\n#include <mpi.h>\nvoid work(MPI_Comm comm);\n```",
		"notes.txt", "These pages tell of MPIX_Spin and MPI_Send.")
	equal(t, fmt.Sprint(result.Pages, result.Errors, result.Omissions), "[] [] []")
}

func TestTablesAreBounded(t *testing.T) {
	table := func(columns, rows int) string {
		return strings.Repeat("|a", columns) + "\n" + strings.Repeat("|-", columns) + "\n" + strings.Repeat("b\n", rows) + "\n"
	}
	const page = "## SYNTAX\n```c\nint MPI_Good(int n)\n```\n## NOTES\n"
	equal(t, sketch(load("a.md", page+table(5, 1000))), goodSketch)
	for _, text := range []string{table(2000, 2000), strings.Repeat(table(100, 100), 50)} {
		if errors := load("a.md", page+text).Errors; len(errors) != 1 || !strings.Contains(errors[0].Message, "limit of 16384 cells") {
			t.Errorf("got %v", errors)
		}
	}
}
