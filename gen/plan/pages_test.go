package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func find(t *testing.T, p *Plan, name string) *Binding {
	t.Helper()
	i := slices.IndexFunc(p.Bindings, func(b *Binding) bool { return b.Covers[0] == name })
	if i < 0 {
		t.Fatalf("%s is not bound: %v", name, p.Refusals)
	}
	return p.Bindings[i]
}

func TestAPageOfAStandardProcedureGivesNamesAndProse(t *testing.T) {
	p := planOf(t, "int MPI_Win_set_attr(MPI_Win w, int slot, void *cargo)",
		"## INPUT PARAMETERS\n\n- `slot`: Where it goes.\n\n## DESCRIPTION\n\nStows the cargo.\n\n## ERRORS\n\nThe hold may be full.\n")
	b := find(t, p, "MPI_Win_set_attr")
	if got := fmt.Sprint(b.Params); got != "[{slot mpi.WinKeyval} {cargo any}]" || p.Warnings != nil {
		t.Errorf("got %s, with the warnings %v", got, p.Warnings)
	}
	for _, want := range []string{"SetAttr stores a value", "\nStows the cargo.\n", "\nslot: Where it goes.\n", "\nErrors\nThe hold may be full."} {
		if !strings.Contains(text(&b.Func), want) {
			t.Errorf("got %q, want %q in it", text(&b.Func), want)
		}
	}
}

func TestNoDescriptionIsMadeUp(t *testing.T) {
	if got := text(&find(t, planOf(t, "int MPIX_Comm_hum(MPI_Comm comm)", ""), "MPIX_Comm_hum").Func); got != "CommHum is MPIX_Comm_hum." {
		t.Errorf("got %q", got)
	}
}

func TestAWrongDirectionGetsAWarning(t *testing.T) {
	for _, list := range []string{"INPUT", "INPUT/OUTPUT"} {
		p := planOf(t, "int MPI_Comm_size(MPI_Comm comm, int *size)", "## "+list+" PARAMETERS\n\n- `size`: The size.\n")
		if len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0].Message, "is an output in the standard") {
			t.Errorf("%s: got %v", list, p.Warnings)
		}
	}
}

func TestWhatIsAdded(t *testing.T) {
	p := planOf(t, "int MPI_File_get_amode(MPI_File fh, int *amode)", "")
	for name, want := range map[string]bool{
		"MPI_Init": true, "MPI_Comm_rank": true, "MPI_File_open": true, "MPI_File_close": true, "MPI_Info_create": true, "MPI_Get_count": true,
		"MPI_File_get_amode": false, "MPI_Win_create": false, "MPI_T_init_thread": false,
	} {
		if slices.Contains(p.Added, name) != want {
			t.Errorf("%s: want added %t; got %v", name, want, p.Added)
		}
	}
	if p := planOf(t, "int MPIX_Comm_hum(MPI_Comm comm)", ""); p.Added != nil {
		t.Errorf("an extension uses the module's own bindings, but got %v", p.Added)
	}
}

func TestPropertiesBindAVendorsProcedure(t *testing.T) {
	const (
		gather = "int MPIX_Glean(const void *mine, int n, MPI_Datatype t, void *all, int each, MPI_Datatype u, int root, MPI_Comm comm)"
		deck   = "`MPIX_Deck`: a handle type; a pointer in C.\n- "
	)
	for _, c := range []struct{ prototype, outputs, properties, want string }{
		{gather, "all", "All: collective.\n- `mine`: of length n.\n- `all`: a part for each rank", "collective.Gather(c, 0, "},
		{"int MPIX_Hosts(MPI_Comm comm, int most, int *hosts, int *n)", "hosts n", "`hosts`: of length most; filled up to n", "hosts = extension.Filled(hosts, n)"},
		{"int MPIX_Visit(MPI_Comm comm, int n, const int *hosts)", "", "`hosts`: ranks; of length n", "c.Length(1, len(hosts)) c.Members(2, hosts)"},
		{"int MPIX_Deck_drop(MPIX_Deck *deck)", "", deck + "`deck`: freed by the call", "c.OnByRef(0, mpix.kindDeck"},
		{"MPI_Aint MPIX_Heat(int core)", "", "All: returns a number", "answer = c.GotWord"},
		{"int MPIX_Request_is_done(MPI_Request request)", "", "All: local", "answer = c.GotBool"},
		{"int MPIX_Vote(MPI_Comm comm, int *yes)", "yes", "`yes`: valid after an error", "even [yes = c.GotInt(1)]"},

		{gather, "all", "All: collective", "no rule says how to pass"},
		{gather, "all", "`mine`: of length n.\n- `all`: a part for each rank", `"all"`},
		{"int MPIX_Hold(void *buf, int count, MPI_Datatype type)", "", "`buf`: kept until the epoch closes", "no rule can honour that"},
		{"int MPIX_Hold(void *buf, int count, MPI_Datatype type)", "", "`buf`: kept untill it is detached", "makes no sense"},
		{"int MPIX_Team_init(MPI_Comm comm, MPI_Comm *team)", "team", "All: collective", "inactive until it is started"},
		{"int MPIX_Label(char text[99999])", "text", "All: local", "is shorter than 99999"},
		{"int MPIX_Tune(int mode)", "", "`mode`: a member of Tuning", "no enumeration"},
		{"int MPIX_Tune(int mode)", "", "`MPIX_Comm`: a handle type; an int in C", "that of a standard type"},
		{"int MPIX_Tune(int mode)", "", "`MPIX_TUNE`: a constant; equal to 1", "has its Go name"},
		{"int MPIX_Tune(int mode)", "", "`MPIX_LOUD`: a constant; 1 in MPICH", "one value for all libraries"},
	} {
		sections := "## OUTPUT PARAMETERS\n\n"
		for name := range strings.FieldsSeq(c.outputs) {
			sections += "- `" + name + "`: It.\n"
		}
		p := planOf(t, c.prototype, sections+"\n## PROPERTIES\n\n- "+c.properties+".\n")
		got := fmt.Sprint(p.Refusals)
		for _, b := range p.Bindings {
			got += fmt.Sprint(b.Put, b.Get, " even ", b.GetEvenIfFailed)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s with %q:\n got %s\nwant %s", c.prototype, c.properties, got, c.want)
		}
	}
}
