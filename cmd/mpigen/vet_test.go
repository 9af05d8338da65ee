package main

import "testing"

func TestVet(t *testing.T) {
	t.Chdir("../..")
	expect(t, 1, "vet/testdata/wrong/wrong.go:15:2: the request of Isend is dropped", "vet", "./vet/testdata/wrong")
	expect(t, 1, "absent", "vet", "./absent")
	expect(t, 0, "", "vet", "-test=false", "./examples/...", "./bench/...", "./value", "./plain", "./pool", "./mpitest")
}
