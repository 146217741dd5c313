// Package golden has only a test, which holds the built-in scenarios to the results of an earlier release.
package golden
