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

// StdName is the plain Go name for an MPI one, as packages without methods have it: CommRank, ErrRank.
func StdName(name string) string {
	_, stem := split(name)
	return exported(stem)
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
var reserved = append([]string{"c", "err", "ok", "got", "ierror", "libmpi", "unsafe", "mpi", "mpit", "mpix", "answer", "staging"}, RunTime...)

// renamed are the parameter names that read better than with a suffix.
var renamed = map[string]string{"type": "datatype", "string": "text", "len": "length", "err": "code", "c": "cValue"}

// local turns a parameter's name into a Go one.
func local(name string) string {
	if strings.Contains(name, "_") || name == strings.ToUpper(name) {
		name = exported(strings.TrimPrefix(strings.ToLower(name), "array_of_"))
	}
	name = strings.ToLower(name[:1]) + name[1:]
	switch {
	case renamed[name] != "":
		return renamed[name]
	case token.IsKeyword(name) || types.Universe.Lookup(name) != nil || slices.Contains(reserved, name) || !identifier.MatchString(name):
		return "arg" + exported(name)
	}
	return name
}

// locals names a list of parameters, none twice and none as one that is taken.
func locals(names, taken []string) []string {
	result := make([]string, len(names))
	for i, name := range names {
		if !identifier.MatchString(name) || strings.EqualFold(name, "array_of_") {
			name = "arg"
		}
		for name = local(name); slices.Contains(result, name) || slices.Contains(taken, name); {
			name += "2"
		}
		result[i] = name
	}
	return result
}
