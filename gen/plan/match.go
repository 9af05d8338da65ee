package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// maxParams is the most that the run time can pass.
const maxParams = 15

// A procedure is one on its way through planning.
type procedure struct {
	*ir.Procedure
	large, twin *ir.Procedure
	pkg, stem   string
	shapes      []shape
	// receiver is the position of the parameter that the procedure acts on, or -1.
	receiver int
	// method is the stem without the words that name the receiver.
	method  string
	uses    []use
	binding *Binding
}

// A use is a rule, applied at a position.
type use struct {
	*compiled
	at int
}

// positions lists the parameters that the use takes.
func (u use) positions() (positions []int) {
	for k, p := range u.patterns {
		if !p.skip {
			positions = append(positions, u.at+k)
		}
	}
	return positions
}

func (p *planner) bind(page *ir.Procedure) (*procedure, error) {
	trusted, isChecked := p.trusted(page)
	proc := &procedure{Procedure: trusted, large: p.known(page.Name + "_c")}
	proc.twin, _ = p.trusted(p.given[page.Name+"_x"])
	proc.pkg, proc.stem = split(page.Name)
	switch {
	case trusted.Returns == "":
		return nil, errors.New("it has no C form to call")
	case len(trusted.Params) > maxParams:
		return nil, fmt.Errorf("it has more than %d parameters", maxParams)
	}
	proc.shapes = shapesOf(trusted, proc.large)
	proc.findReceiver()
	if !identifier.MatchString(page.Name) || !identifier.MatchString(exported(proc.stem)) || !identifier.MatchString(exported(proc.method)) {
		return nil, errors.New("its name cannot be a Go name")
	}
	proc.unmarkRanks()
	if err := proc.match(isChecked); err != nil {
		return nil, err
	}
	if !isChecked {
		if err := proc.checkSafety(); err != nil {
			return nil, err
		}
	}
	proc.binding = proc.typed(p.known(page.Name + "_x"))
	name := proc.pkg + "." + proc.binding.qualifiedName()
	if other := p.taken[name]; other != "" {
		return nil, fmt.Errorf("%s has its Go name, %s", other, name)
	}
	p.taken[name] = page.Name
	return proc, nil
}

// findReceiver picks the handle that the procedure is named after or, failing
// that, the first of the kinds that procedures act on.
func (p *procedure) findReceiver() {
	p.receiver, p.method = -1, strings.TrimPrefix(p.stem, "t_")
	find := func(base string) bool {
		p.receiver = slices.IndexFunc(p.shapes, func(s shape) bool { return s.base == base && s.direction != '>' && len(s.suffix) <= 1 })
		return p.receiver >= 0
	}
	named := func(prefix, base string) bool {
		rest, ok := strings.CutPrefix(p.method, prefix+"_")
		if ok = ok && find(base); ok {
			p.method = rest
		}
		return ok
	}
	for _, h := range HandleTypes {
		if slices.ContainsFunc(h.prefixes, func(prefix string) bool { return named(prefix, h.c) }) {
			return
		}
	}
	if strings.HasSuffix(p.stem, "_free_keyval") && len(p.shapes) == 1 {
		p.receiver, p.method = 0, "free"
		return
	}
	_ = named("status", "Status") || slices.ContainsFunc(HandleTypes[:defaultReceivers], func(h HandleType) bool { return find(h.c) }) || find("Status")
}

// unmarkRanks keeps the rules from checking ranks where there is no group to check them against.
func (p *procedure) unmarkRanks() {
	if p.receiver >= 0 && slices.Contains([]string{"Comm", "Win", "Group"}, p.shapes[p.receiver].base) {
		return
	}
	for i, s := range p.shapes {
		if s.direction == '<' && slices.Contains([]string{"rank", "root", "dest", "source", "target_rank"}, s.name) {
			p.shapes[i].name += "_"
		}
	}
}

// match gives each parameter to the first rule that takes it. Exceptions
// describe procedures that we know, and so do not apply to one that only shares a name.
func (p *procedure) match(isChecked bool) error {
	var candidates []*compiled
	if !isChecked {
		candidates = p.applyVendorHabits()
	}
	for _, r := range rules() {
		switch {
		case r.stems != nil && (!isChecked || !r.stems.MatchString(p.stem)):
		case r.patterns == nil:
			p.uses = append(p.uses, use{r, 0})
		default:
			candidates = append(candidates, r)
		}
	}
	taken := make([]bool, len(p.shapes))
	for at := range p.shapes {
		if taken[at] {
			continue
		}
		k := slices.IndexFunc(candidates, func(r *compiled) bool { return p.fits(use{r, at}, taken) })
		if k < 0 {
			param := p.Params[at]
			return fmt.Errorf("no rule says how to pass the %s parameter %q, of type %q, safely", param.Direction, param.Name, param.CType)
		}
		p.uses = append(p.uses, use{candidates[k], at})
		for _, position := range (use{candidates[k], at}).positions() {
			taken[position] = true
		}
	}
	return nil
}

func (p *procedure) fits(u use, taken []bool) bool {
	if u.at+len(u.patterns) > len(p.shapes) {
		return false
	}
	for k := range u.patterns {
		if pattern := &u.patterns[k]; !pattern.matches(&p.shapes[u.at+k]) || taken[u.at+k] && !pattern.skip {
			return false
		}
	}
	return !u.receiver || slices.Contains(u.positions(), p.receiver)
}

func (p *procedure) makesRequest() bool {
	return slices.ContainsFunc(p.shapes, func(s shape) bool { return s.base == "Request" && s.direction == '>' })
}
