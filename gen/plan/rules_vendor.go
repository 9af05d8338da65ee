package plan

import "strings"

// vendorRules cover the habits of extensions, which no procedure of the standard has.
var vendorRules = []rule{
	{
		// An agreement's flag is a set of bits, whatever Fortran calls it.
		match: "&bool*", in: one("$0", "int", "fortran.Get($0)"), out: one("$0Out", "int", "fortran.Set($0, #0)"), fortranTypes: "*int",
		put: "c.Int(@0, $0)\nc.InOut(@0, $0)", get: "$0Out = c.GotInt(@0)",
	},
}

// query is for an extension that has no parameters and no ierror, such as
// MPIX_Query_cuda_support: what it returns is an answer, not an error code.
var query = compile(rule{out: one("answer", "int", ""), invoke: "c.InvokeForValue()", get: "answer = c.GotInt(libmpi.Returned)"})

// persistentRequest is for an extension that is named like the standard's persistent procedures.
var persistentRequest = compile(made("", ">Request*", "c.GotPersistent(@0)"))

// applyVendorHabits reads what an unknown procedure's name and form say, and
// returns the rules that come first for it.
func (p *procedure) applyVendorHabits() []*compiled {
	switch {
	case strings.HasSuffix(p.stem, "_init"):
		return []*compiled{persistentRequest}
	case len(p.shapes) == 0 && (p.Fortran == nil || !hasIerror(p.Fortran)):
		p.uses, p.Fortran, p.F08 = append(p.uses, use{query, 0}), nil, nil
	case strings.HasSuffix(p.stem, "agree"):
		// Some pages list the flag only as an output, but it is read too.
		for i, s := range p.shapes {
			if s.base == "bool" && s.suffix == "*" {
				p.shapes[i].direction = '&'
			}
		}
	}
	return nil
}
