// Package emit lays a plan out as Go, with jennifer, and as the C and Markdown that go with it.
// It decides nothing.
package emit
