// Package enums translates enumerations, flags and error classes between the standard's
// values, which programs see, and those of the library.
package enums
