package plan

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// split divides a procedure's name into its package and its stem: MPI_Win_get_attr
// is win_get_attr in mpi. The stems of the tools interface start with "t_".
func split(name string) (pkg, stem string) {
	prefix, stem, ok := strings.Cut(name, "_")
	stem = strings.ToLower(stem)
	switch {
	case !ok:
		return Extension, strings.ToLower(name)
	case prefix != "MPI":
		return Extension, stem
	case strings.HasPrefix(stem, "t_"):
		return Tools, stem
	}
	return Typed, stem
}

// exported turns words joined by underscores into a Go name.
func exported(words string) string {
	var name strings.Builder
	for word := range strings.SplitSeq(strings.ToLower(words), "_") {
		if word != "" {
			name.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return name.String()
}

// reserved are the names that generated bodies use themselves.
var reserved = append([]string{"c", "err", "ok", "got", "ierror", "libmpi", "unsafe", "mpi", "mpit"}, RunTime...)

// renamed are the parameter names that read better than with a suffix.
var renamed = map[string]string{"type": "datatype", "string": "text", "len": "length", "err": "code", "c": "cValue"}

// local turns a parameter's name into a Go one.
func local(name string) string {
	name = exported(strings.TrimPrefix(strings.ToLower(name), "array_of_"))
	name = strings.ToLower(name[:1]) + name[1:]
	switch {
	case renamed[name] != "":
		return renamed[name]
	case token.IsKeyword(name) || types.Universe.Lookup(name) != nil || slices.Contains(reserved, name) || !identifier.MatchString(name):
		return "arg" + exported(name)
	}
	return name
}

// locals names a list of parameters, none twice.
func locals(names []string) []string {
	result := make([]string, len(names))
	for i, name := range names {
		if !identifier.MatchString(name) || strings.EqualFold(name, "array_of_") {
			name = "arg"
		}
		for name = local(name); slices.Contains(result, name); {
			name += "2"
		}
		result[i] = name
	}
	return result
}

// chapters sorts procedures into files, by the first expression that matches the stem.
var chapters = []struct {
	name  string
	stems *regexp.Regexp
}{
	{"variables", whole(`t_([cp]var|enum|category).*`)},
	{"events", whole(`t_(event|source).*`)},
	{"conversion", whole(`.*_(c2f|f2c|toint|fromint|c2f08|f082c|f082f|f2f08)|abi_.*`)},
	{"attributes", whole(`.*(attr|keyval).*`)},
	{"errors", whole(`.*errhandler.*|error_.*|(add|remove)_error.*`)},
	{"io", whole(`file_.*|register_datarep`)},
	{"onesided", whole(`win_.*|r?(put|get|accumulate|get_accumulate)|fetch_and_op|compare_and_swap|(alloc|free)_mem`)},
	{"topologies", whole(`cart.*|graph.*|dist_graph.*|dims_create|topo_test`)},
	{"collectives", whole(`.*(barrier|bcast|gather|scatter|alltoall|reduce|scan).*|op_.*`)},
	{"datatypes", whole(`type_.*|(un)?pack.*|get_address|aint_.*|get_elements.*`)},
	{"pointtopoint", whole(`.*(send|recv|probe|buffer).*|pready.*|parrived|get_count`)},
	{"requests", whole(`wait.*|test.*|start.*|cancel|g?request_.*|status_.*`)},
	{"processes", whole(`comm_(spawn.*|accept|connect|disconnect|join|get_parent)|.*_port|(lookup|publish|unpublish)_name`)},
	{"sessions", whole(`session_.*`)},
	{"groups", whole(`group_.*`)},
	{"communicators", whole(`(inter)?comm_.*`)},
	{"info", whole(`info_.*`)},
}

func chapterOf(stem string) string {
	for _, chapter := range chapters {
		if chapter.stems.MatchString(stem) {
			return chapter.name
		}
	}
	return "environment"
}
