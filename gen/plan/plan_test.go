package plan

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/mpigen/mpigen/gen/rules"
	"github.com/mpigen/mpigen/parser"
	"github.com/mpigen/mpigen/specs"
)

var standard = sync.OnceValue(func() *Plan { return New(specs.Pages().Procedures, specs.Checked(), specs.Pages().Declarations...) })

func text(f *Func) string {
	var texts []string
	for _, paragraph := range f.Doc {
		texts = append(texts, paragraph.Text)
	}
	return strings.Join(texts, "\n")
}

func signature(f *Func) string {
	types := func(vars []Var) string {
		var names []string
		for _, v := range vars {
			names = append(names, strings.ReplaceAll(string(v.Type), "mpi.", ""))
		}
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s(%s) %s", f.FullName(), types(f.Params), types(f.Results))
}

func signatures(p *Plan) (all []string) {
	for _, b := range p.Bindings {
		all = append(all, signature(&b.Func))
	}
	for _, w := range p.Wrappers {
		all = append(all, strings.TrimSpace(signature(&w.Func)))
	}
	return all
}

func TestAllOfTheStandardIsBound(t *testing.T) {
	p := standard()
	if len(p.Warnings)+len(p.Refusals) > 0 {
		t.Errorf("warnings %v, refusals %v", p.Warnings, p.Refusals)
	}
	covered, wrapped := map[string]bool{}, map[string]bool{}
	for _, b := range p.Bindings {
		for _, name := range b.Covers {
			if covered[name] = true; !strings.Contains(text(&b.Func), name) {
				t.Errorf("the doc comment of %s does not name %s", b.FullName(), name)
			}
		}
	}
	for _, w := range p.Wrappers {
		wrapped[w.Package+w.Covers[0]] = true
	}
	ordinary, large := 0, 0
	for name, proc := range specs.Checked() {
		switch {
		case !covered[name]:
			t.Errorf("%s has no Go form", name)
		case strings.HasSuffix(name, "_c"):
			large++
		case wrapped[Fortran+name] != (proc.Fortran != nil) || wrapped[F08+name] != (proc.F08 != nil):
			t.Errorf("the Fortran-style forms of %s are not those of its page", name)
		case strings.HasPrefix(name, "MPI_"):
			ordinary++
		}
	}
	if ordinary != 531 || large != 159 {
		t.Errorf("got %d procedures and %d large-count forms, want 531 and 159", ordinary, large)
	}
}

func TestSignatures(t *testing.T) {
	all := signatures(standard())
	for _, want := range []string{
		"mpi.Win.GetAttr(WinKeyval) any, bool, error",
		"mpi.Datatype.SetAttr(TypeKeyval, any) error",
		"mpi.WinKeyval.Free() error",
		"mpi.Comm.Rank() int",
		"mpi.Comm.Recv(Buffer, int, int) Status, error",
		"mpi.Comm.Igatherv(Buffer, Buffer, []int, []int, int) Request, error",
		"mpi.Comm.CartGet() []int, []bool, []int, error",
		"mpi.Waitany([]Request) int, Status, error",
		"mpit.CvarHandle.Read(Buffer) error",
		"mpif.MPI_WIN_GET_ATTR(int, int, *Aint, *bool, *int)",
		"mpif.MPI_TYPE_SIZE_X(int, *int, *int)",
		"mpif08.MPI_Recv(Buf, int, MPI_Datatype, int, int, MPI_Comm, *MPI_Status, ...*int)",
		"mpif08.MPI_Wtime() float64",
	} {
		if !slices.Contains(all, want) {
			t.Errorf("there is no %s", want)
		}
	}
}

func TestTypedSignaturesHaveNoUnsafePointer(t *testing.T) {
	for _, b := range standard().Bindings {
		if s := signature(&b.Func); strings.Contains(s, "unsafe") {
			t.Error(s)
		}
	}
}

func TestExceptionsAreFewAndAllUsed(t *testing.T) {
	excepted := map[string]bool{}
	for _, e := range rules.Exceptions {
		for _, name := range e.Names() {
			if specs.Checked()[name] == nil || excepted[name] || e.Reason == "" {
				t.Errorf("the exception for %s is for no procedure, is a second one, or has no reason", name)
			}
			excepted[name] = true
		}
	}
	plain := 0
	for _, b := range standard().Bindings {
		if slices.ContainsFunc(b.Why.Rules, func(r AppliedRule) bool { return r.Exception }) != excepted[b.Covers[0]] {
			t.Errorf("%s: its exception was not used", b.Covers[0])
		} else if !excepted[b.Covers[0]] && b.Package != Extension {
			plain++
		}
	}
	if t.Logf("%d bindings need no exception, and %d do", plain, len(excepted)); plain < 400 {
		t.Error("want at least 400 without")
	}
}

func TestDescriptors(t *testing.T) {
	got := map[string]string{}
	for _, b := range standard().Bindings {
		d := b.Descriptor
		got[d.Name] = fmt.Sprint(d.Collective, d.Local, d.Async, d.Persistent, d.Params)
	}
	for name, want := range map[string]string{
		"MPI_Reduce_init": "true false true true [{sendbuf Buffer Word [In Kept]} {recvbuf Buffer Word [Out RootOnly Kept]} {count Count Widening [In]} " +
			"{datatype Datatype OfHandle [In]} {op Op OfHandle [In]} {root Root Int [In]} {comm Comm OfHandle [In]} {info Handle OfHandle [In]} {request Request Word [Out]}]",
		"MPI_File_seek":       "false true false false [{fh File Word [In]} {offset Integer Word [In]} {whence Integer Int [In]}]",
		"MPI_Win_delete_attr": "false true false false [{win Win OfHandle [In]} {win_keyval Handle Int [In]}]",
		"MPI_Waitall":         "false false false false [{count Count Int [In]} {array_of_requests Request Word [In Out Array]} {array_of_statuses Status Word [Out Array]}]",
	} {
		if got[name] != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got[name], want)
		}
	}
}

// planOf plans a page with one C prototype and the given sections after it.
func planOf(t *testing.T, prototype, sections string) *Plan {
	t.Helper()
	page := "# Page\n\n## C Syntax\n\n```c\n" + prototype + "\n```\n\n" + sections
	pages := parser.LoadFS(fstest.MapFS{"MPIX_page.md": {Data: []byte(page)}})
	if len(pages.Procedures) == 0 {
		t.Fatalf("no procedure: %v", pages.Errors)
	}
	return New(pages.Procedures, specs.Checked(), pages.Declarations...)
}

func TestExtensions(t *testing.T) {
	outputs := func(entry string) string { return "## OUTPUT PARAMETERS\n\n* `" + entry + "\n" }
	for _, c := range []struct{ prototype, sections, want string }{
		{"int MPIX_Comm_mend(MPI_Comm comm, MPI_Comm *newcomm)", outputs("newcomm`: The new one."), "mpix.CommMend(Comm) Comm, error"},
		{"int ACME_Send_soon(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)", "", "mpix.SendSoon(Buffer, int, int, Comm) error"},
		{"int MPIX_Bcast_init(void *b, int n, MPI_Datatype t, int r, MPI_Comm c, MPI_Info i, MPI_Request *q)", "", "mpix.BcastInit(Buffer, int, Comm, Info) Request, error"},
		{"int MPIX_Query_fpga_support(void)", "", "mpix.QueryFpgaSupport() int, error"},
		{"int MPIX_Comm_agree(MPI_Comm comm, int *flag)", outputs("flag`: The bits."), "mpix.CommAgree(Comm, int) int, error"},
		{"int MPIX_Get_rack_name(char *rack, int *resultlen)", outputs("rack`: The name.\n* `resultlen`: Its length."), "mpix.GetRackName() string, error"},
		{"int MPI_Win_polish(MPI_Win win, int type, int func)", "", "mpi.Win.Polish(int, int) error"},

		{"int MPIX_Spray(void *buf, int count, MPI_Datatype type, MPI_Comm comm)", "", "how much of its buffers"},
		{"int MPIX_Peek(void *place)", "", `parameter "place"`},
		{"int MPIX_Hosts(MPI_Comm comm, int *hosts)", outputs("hosts`: Array of host numbers."), "output array"},
		{"int MPIX_Itally(MPI_Comm comm, int *total, int *more, MPI_Request *request)",
			outputs("total`: Sum.\n* `more`: Rest.\n* `request`: Request."), "after it has returned"},
		{"int MPIX_Comm_guard(MPI_Comm comm, MPI_Errhandler handler)", "", "takes an error handler"},
		{"double MPIX_Heat(int core)", "", "not an error code"},
		{"int MPI_File_9(MPI_File fh)", "", "cannot be a Go name"},
	} {
		p := planOf(t, c.prototype, c.sections)
		if got := fmt.Sprint(signatures(p), p.Refusals); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.prototype, got, c.want)
		}
	}
}

func TestAWrongPageIsBoundByTheCheckedSignature(t *testing.T) {
	p := planOf(t, "int MPI_Comm_remote_size(MPI_Comm comm, int size)", "")
	if len(p.Warnings) != 1 || p.Warnings[0].Line != 6 {
		t.Errorf("got warnings %v, want one on line 6", p.Warnings)
	}
	want := []string{"mpi.Comm.RemoteSize() int, error", "mpif.MPI_COMM_REMOTE_SIZE(int, *int, *int)", "mpif08.MPI_Comm_remote_size(MPI_Comm, *int, ...*int)"}
	if got := slices.DeleteFunc(signatures(p), func(s string) bool { return !strings.Contains(strings.ToLower(s), "remote") }); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDocComments(t *testing.T) {
	docs := map[string]string{}
	for _, b := range standard().Bindings {
		docs[b.Covers[0]] = text(&b.Func)
		if !strings.HasPrefix(b.Doc[0].Text, b.Name+" ") || len(b.Doc) < 3 {
			t.Errorf("%s has the doc comment %q", b.FullName(), text(&b.Func))
		}
	}
	if doc := docs["MPI_Attr_get"]; !strings.Contains(doc, "\nDeprecated: Use [Comm.GetAttr]") {
		t.Errorf("MPI_Attr_get: %s", doc)
	}
	if doc := docs["MPI_Bcast"]; strings.Contains(doc, "\n[Comm.Ibcast]") {
		t.Errorf("MPI_Bcast has a paragraph of MPI_Ibcast's: %s", doc)
	}
}
