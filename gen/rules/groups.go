package rules

// cached is the rule for a rank or a size, which is a plain int that the handle keeps.
func cached(role, what string) Rule {
	return Rule{
		Name: "cached " + role, Match: "Comm|Group receiver, >int* role=" + role, When: "parameters=2", In: list(handle(0, "$H")), Out: list(result(1, 0, "int")),
		Direct: "libmpi." + what + "(libmpi.Kind$H, libmpi.Handle($0))", Infallible: true,
		FortranCall: "libmpi." + what + "OrError(libmpi.Kind$H, fortran.Handle(libmpi.Kind$H, $0))",
	}
}

func needs(what, check string) Rule {
	return Rule{Name: "needs " + what, When: "on=Comm needs=" + what, Put: check}
}

// groups cover groups, communicators and topologies.
var groups = []Rule{
	cached("own-rank", "Rank"),
	cached("size", "Size"),
	{
		Name: "distinct ranks", Match: "length, <int[] length=@0 role=distinct", When: "on=Group",
		In: list(head(1, "[]int", 0)), Need: []string{"$0, len($1)"}, Put: "process.Subset(c, @0, $1)",
	},
	{
		Name: "ranges of ranks", Match: "length, <int[][3] length=@0 kind=rank role=ranges", When: "on=Group",
		In: list(head(1, "[][3]int", 0)), Need: []string{"$0, len($1)"}, Put: "process.Ranges(c, @0, $1)",
	},
	input("subgroup", "Group !receiver role=subgroup", handle(0, "Group"), "process.Subgroup(c, @0, libmpi.Handle($0))").when("on=Comm"),

	needs("intra", "c.Intra()"),
	needs("inter", "c.Inter()"),
	needs("cartesian", "topology.Dimensions(c)"),
	needs("graph", "topology.HasGraph(c)"),
	needs("dist-graph", "topology.HasDistGraph(c)"),
	input("integer for each dimension", "<int[] per=dimension", plain(0, "[]int"), "topology.PerDimension(c, len($0))\nc.Ints(@0, $0)").when("on=Comm"),
	input("logical for each dimension", "<bool[] per=dimension", plain(0, "[]bool"), "topology.PerDimension(c, len($0))\nc.Bools(@0, $0)").when("on=Comm"),
}
