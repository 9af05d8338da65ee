// Package pin keeps Go memory alive and in place for as long as the library may use it,
// which for a nonblocking call is after the call has returned.
package pin
