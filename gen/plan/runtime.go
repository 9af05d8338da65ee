package plan

// RunTime lists the packages under libmpi that generated code may import, besides libmpi itself.
var RunTime = []string{
	"attribute", "collective", "completion", "convert", "datatypes", "enums", "errs", "extension", "fileio", "fortran",
	"infokeys", "onesided", "pointtopoint", "proc", "process", "reduction", "tools", "topology",
}
