package main

import "testing"

func TestStdIsCurrent(t *testing.T) {
	t.Chdir("../../..")
	if err := run(true); err != nil {
		t.Error(err)
	}
}
