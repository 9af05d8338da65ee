package emit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/gen/output"
	"github.com/mpigen/mpigen/gen/plan"
	"github.com/mpigen/mpigen/templates"
)

type nameRow struct {
	MPI, Go string
	// Styles holds the Fortran-style packages that have the procedure.
	Styles []string
}

// Names returns the Markdown table from MPI names to Go names, as a file of the given name.
func Names(p *plan.Plan, name string) (output.File, error) {
	styles := map[string][]string{}
	for _, w := range p.Wrappers {
		styles[w.Covers[0]] = append(styles[w.Covers[0]], w.Package)
	}
	var rows []nameRow
	for _, b := range p.Bindings {
		for _, covered := range b.Covers {
			rows = append(rows, nameRow{covered, b.FullName(), styles[strings.TrimSuffix(covered, "_c")]})
		}
	}
	slices.SortFunc(rows, func(a, b nameRow) int { return strings.Compare(a.MPI, b.MPI) })
	text := bytes.NewBufferString(output.Marker(name) + "\n\n")
	err := templates.Bindings().ExecuteTemplate(text, "names.md.tmpl", struct {
		Procedures []nameRow
		Constants  []plan.Constant
	}{rows, plan.Constants()})
	return output.File{Path: name, Data: text.Bytes()}, err
}
