// Package fileio owns files: their views, their transfers that are under way, and data
// representations.
package fileio
