package plan

import (
	"maps"
	"regexp"
	"slices"

	"github.com/mpigen/mpigen/ir"
)

// everyProgram is what the procedures that start and end MPI are basic to.
const everyProgram = "program"

var typeName = regexp.MustCompile(`\bmpit?\.(\w+)`)

// addBasics makes a package of a few procedures usable. It adds those that the checked pages call
// basic to a program, and to each type that the package then names.
func (p *planner) addBasics() {
	basics := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(p.checked)) {
		if pkg, _ := split(name); p.given[name] == nil && p.baseOf(name) == "" && p.generates(pkg) {
			for _, subject := range p.checked[name].Facts.All(ir.Basic) {
				basics[subject] = append(basics[subject], name)
			}
		}
	}
	if len(basics) == 0 {
		return
	}
	add := func(subject string) {
		for _, name := range basics[subject] {
			if p.given[name] == nil {
				p.given[name], p.Added = p.checked[name], append(p.Added, name)
				p.add(p.checked[name])
			}
		}
	}
	add(everyProgram)
	add(Tools)
	for i := 0; i < len(p.bound); i++ { //nolint:intrange // The list grows.
		f := p.bound[i].binding.Func
		vars := slices.Concat(f.Params, f.Results)
		if f.Receiver != nil {
			vars = append(vars, *f.Receiver)
		}
		for _, v := range vars {
			for _, match := range typeName.FindAllStringSubmatch(string(v.Type), -1) {
				add(match[1])
			}
		}
	}
	slices.Sort(p.Added)
}
