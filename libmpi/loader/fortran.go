package loader

// fortranLibraries are the names of the libraries' own Fortran bindings.
var fortranLibraries = []string{
	"libmpi_mpifh.so.40", "libmpifort.so.12", "libmpichfort.so.12", "libmpifort.so.0",
	"libmpi_mpifh.40.dylib", "libmpifort.12.dylib",
}

// FortranSymbol returns the address of a procedure of the library's Fortran bindings, or zero if no
// compiled Fortran is in the process. A plugin may have loaded them for itself alone.
func (l *Library) FortranSymbol(name string) uintptr {
	if address := l.Symbol(name); address != 0 {
		return address
	}
	for _, library := range fortranLibraries {
		if o, err := open(library, ifLoaded); err == nil {
			return o.symbol(name)
		}
	}
	return 0
}
