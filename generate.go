// Package mpigen is the root of the module, and holds only its go:generate lines.
// Programs import generated/mpi; the generator is cmd/mpigen.
package mpigen

//go:generate go run ./libmpi/internal/mkstd
//go:generate go run ./cmd/mpigen -specs specs/ -out generated/ -names docs/names.md
