// Package fuzz holds the fuzz tests of every parser that grind itself implements. `make test` runs their seeds, and the
// inputs in testdata that once failed; `make fuzz` looks for more.
package fuzz
