package valkey

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	driver "github.com/valkey-io/valkey-go"

	"grind/input"
	"grind/service/store"
)

const (
	// silenceTimeout is how long a connection may go without a reply before it counts as dead. A request has its own,
	// shorter deadline while it is timed.
	silenceTimeout = time.Minute
	// queueScale makes room for 2^14 requests in flight, which is more than a run has. Beyond it they would wait
	// past their deadlines.
	queueScale = 14
)

// clientOptions turns a URL into the driver's settings: one connection, on which requests that overlap are pipelined.
func clientOptions(u store.URL, containers store.Containers) (o driver.ClientOption, err error) {
	if len(u.Hosts) != 1 {
		return o, input.Errorf("a %s:// URL names one server, the primary", u.Scheme)
	}
	if u.User != "" && u.Password == "" { // which some clients take for a password, so it must not be shown
		return o, input.Errorf("the login in the URL has no colon: write %[1]s://:password@host, "+
			"or %[1]s://user:password@host", u.Scheme)
	}
	database, err := strconv.ParseUint(cmp.Or(u.Path, "0"), 10, 31)
	if err != nil {
		return o, input.Errorf("the path of a %s:// URL is the number of a database, such as /0", u.Scheme)
	}
	address := u.Hosts[0]
	if _, _, noPort := net.SplitHostPort(address); noPort != nil {
		address = fmt.Sprint(address, ":", port)
	}
	security, err := tlsConfig(u, address)
	return driver.ClientOption{
		InitAddress: []string{address}, Username: u.User, Password: u.Password, SelectDB: int(database),
		TLSConfig: security, DialCtxFn: dialThrough(cmp.Or[store.Dialer](u.Dialer, containers, &net.Dialer{})),
		Dialer: net.Dialer{Timeout: store.ConnectTimeout}, ConnWriteTimeout: silenceTimeout,
		DisableCache: true, DisableRetry: true, ForceSingleClient: true,
		// Without pipelining from the start, one request that timed out would close the connection.
		PipelineMultiplex: -1, AlwaysPipelining: true, RingScaleEachConn: queueScale,
		// In this version of the protocol every reply is flat and in order.
		AlwaysRESP2: true,
	}, err
}

func dialThrough(dialer store.Dialer) func(context.Context, string, *net.Dialer, *tls.Config) (net.Conn, error) {
	return func(ctx context.Context, address string, _ *net.Dialer, security *tls.Config) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, store.ConnectTimeout)
		defer cancel()
		conn, err := dialer.DialContext(ctx, "tcp", address)
		if err != nil || security == nil {
			return conn, err
		}
		secured := tls.Client(conn, security)
		if err := secured.HandshakeContext(ctx); err != nil {
			_ = conn.Close() // the handshake's error says more
			return nil, err
		}
		return secured, nil
	}
}

// usesTLS checks the URL's parameters, which are all about TLS.
func usesTLS(u store.URL) (bool, error) {
	known := []string{"tls", "tls_ca", "tls_cert", "tls_key", "tls_server_name"}
	implied := u.Scheme == "rediss"
	for _, key := range slices.Sorted(maps.Keys(u.Query)) {
		if !slices.Contains(known, key) {
			return false, input.Errorf("a %s:// URL takes only the parameters %s", u.Scheme, strings.Join(known, ", "))
		}
		implied = implied || key != "tls"
	}
	if !u.Query.Has("tls") {
		return implied, nil
	}
	asked, err := strconv.ParseBool(u.Query.Get("tls"))
	if err != nil || implied && !asked {
		return false, input.Errorf("in the URL, tls must be true or false, and true with rediss:// or a tls_ parameter")
	}
	return asked, nil
}

// tlsConfig returns nil for a plain connection.
func tlsConfig(u store.URL, address string) (*tls.Config, error) {
	if wanted, err := usesTLS(u); !wanted {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(address) // which has been given a port
	config := &tls.Config{ServerName: cmp.Or(u.Query.Get("tls_server_name"), host)}
	if file := u.Query.Get("tls_ca"); file != "" {
		certificates, err := os.ReadFile(file)
		if err != nil {
			return nil, u.Untrusted(err, "tls_ca")
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, u.Untrusted(fmt.Errorf("%s has no certificate in PEM", file), "tls_ca")
		}
	}
	if u.Query.Has("tls_cert") || u.Query.Has("tls_key") {
		own, err := tls.LoadX509KeyPair(u.Query.Get("tls_cert"), u.Query.Get("tls_key"))
		if err != nil {
			return nil, u.Untrusted(err, "tls_cert and tls_key")
		}
		config.Certificates = []tls.Certificate{own}
	}
	return config, nil
}
