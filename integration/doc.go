// Package integration tests grind against real servers, which it starts through testcontainers. Its tests are built
// only with the tag "databases", and then fail if a server cannot be had. GRIND_TEST_STORES lists the stores; the
// default is "cassandra,mongo", and "scylla" runs the same suite on ScyllaDB's official image.
package integration
