package plan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigen/mpigen/gen/rules"
	"github.com/mpigen/mpigen/ir"
)

// maxParams is the most that the run time can pass.
const maxParams = 15

// A procedure is one on its way through planning.
type procedure struct {
	*ir.Procedure
	large, twin *ir.Procedure
	types       *typeSet
	pkg, stem   string
	// names are the page's for the parameters, and params is how rules see them.
	names  []string
	params []rules.Param
	// receiver is the position of the parameter that the procedure acts on, or -1.
	receiver int
	// method is the stem without the words that name the receiver, or "" for a function.
	method  string
	uses    []rules.Use
	binding *Binding
}

func (p *planner) bind(page *ir.Procedure) (*procedure, error) {
	checked := p.standardOf(page)
	proc := &procedure{Procedure: trusted(page, checked), large: p.known(page.Name + "_c"), types: p.types}
	wide := p.checked[page.Name+"_x"]
	if given := p.given[page.Name+"_x"]; given != nil && wide != nil {
		proc.twin = trusted(given, wide)
	}
	proc.pkg, proc.stem = split(page.Name)
	switch {
	case proc.Returns == "":
		return nil, errors.New("it has no C form to call")
	case len(proc.Params) > maxParams:
		return nil, fmt.Errorf("it has more than %d parameters", maxParams)
	case checked == nil && page.Fault != nil:
		return nil, fmt.Errorf("a property at %s makes no sense", page.Fault.Pos)
	}
	proc.names = pageNames(page, proc.Procedure)
	if err := proc.shape(); err != nil {
		return nil, err
	}
	proc.findReceiver()
	if !identifier.MatchString(page.Name) || !identifier.MatchString(exported(proc.stem)) || proc.method != "" && !identifier.MatchString(exported(proc.method)) {
		return nil, errors.New("its name cannot be a Go name")
	}
	if err := proc.match(checked); err != nil {
		return nil, err
	}
	if checked == nil {
		if err := proc.checkSafety(); err != nil {
			return nil, err
		}
	}
	proc.binding = proc.typed(wide)
	return proc, p.take(proc.binding.FullName(), page.Name)
}

// findReceiver picks the handle that the procedure frees or is named after or, failing
// that, the first of the kinds that procedures act on.
func (p *procedure) findReceiver() {
	p.receiver, p.method = -1, strings.TrimPrefix(p.stem, "t_")
	find := func(base string) bool {
		p.receiver = slices.IndexFunc(p.params, func(q rules.Param) bool { return q.Base == base && q.Direction != ir.Out && len(q.Suffix) <= 1 })
		return p.receiver >= 0
	}
	named := func(prefix, base string) bool {
		rest, ok := strings.CutPrefix(p.method, prefix+"_")
		if !ok || rest == "" || !find(base) {
			return false
		}
		p.method = rest
		return true
	}
	if len(p.params) == 1 && p.params[0].Facts.Get(ir.Role) == "freed" && strings.ContainsAny(p.params[0].Classes, "KV") {
		if p.receiver, p.method = 0, ""; strings.HasSuffix(p.stem, "_free_keyval") {
			p.method = "free"
		}
		return
	}
	for _, h := range HandleTypes {
		if slices.ContainsFunc(h.prefixes, func(prefix string) bool { return named(prefix, h.Name) }) {
			return
		}
	}
	_ = named("status", "Status") || slices.ContainsFunc(HandleTypes, func(h HandleType) bool { return h.receives && find(h.Name) }) || find("Status")
}

// match finds the rules. The exceptions are for procedures that we know, not for one that only shares a name.
func (p *procedure) match(checked *ir.Procedure) (err error) {
	about := append(slices.Clone(p.Facts), ir.Fact{Name: rules.Returns, Value: p.Returns})
	if len(p.params) > 0 {
		about = append(about, ir.Fact{Name: rules.Parameters, Value: strconv.Itoa(len(p.params))})
	}
	for i := range p.params {
		switch param := &p.params[i]; {
		case i == p.receiver:
			param.Facts = append(slices.Clone(param.Facts), ir.Fact{Name: rules.Receiver})
			about = append(about, ir.Fact{Name: rules.On, Value: param.Base})
		case param.Direction == ir.Out && strings.Contains(param.Classes, "H"):
			about = append(about, ir.Fact{Name: rules.Makes, Value: param.Base})
		}
	}
	standard := ""
	if checked != nil {
		standard = checked.Name
	}
	p.uses, err = rules.Match(standard, p.params, about)
	if i, ok := errors.AsType[rules.UnmatchedError](err); ok {
		param := p.Params[i]
		return fmt.Errorf("no rule says how to pass the %s parameter %q, of type %q, safely; a side page can say what it is", param.Direction, param.Name, param.CType)
	}
	return err
}
