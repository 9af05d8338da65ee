package vet_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/mpigen/mpigen/vet"
)

func TestMistakes(t *testing.T) { analysistest.Run(t, "..", vet.Analyzer, "./vet/testdata/wrong") }
