package api

import (
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"grind/service/store"

	"github.com/danielgtaylor/huma/v2"
)

const healthPath = "/healthz"

// guard turns away a request that may not be made, before anything reads it.
func (s *server) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		_, badQuery := url.ParseQuery(r.URL.RawQuery) // or the pair that cannot be read would just be left out
		switch {
		case r.URL.Path == healthPath:
			next.ServeHTTP(w, r)
		case s.Token != "" && !s.hasToken(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "the Authorization header must be Bearer and the service's token")
		case s.Token == "" && (!namesLoopback(r.Host) || origins.Check(r) != nil): // as a web page's request would
			refuse(w, http.StatusForbidden,
				"without a token, the Host header must name loopback, and a browser may not write from another Origin")
		case r.Header.Get(ClockHeader) != "" && !s.Info.Simulation:
			refuse(w, http.StatusForbidden,
				"the "+ClockHeader+" header sets the clock, which only a service started with --simulation allows")
		case len(r.RequestURI) > mostURLBytes:
			refuse(w, http.StatusRequestURITooLong, fmt.Sprintf("the URL may be at most %d bytes", mostURLBytes))
		case badQuery != nil:
			refuse(w, http.StatusBadRequest, "the query cannot be read: "+badQuery.Error())
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *server) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(s.Token)) == 1
}

func namesLoopback(hostAndPort string) bool {
	return store.IsLoopback((&url.URL{Host: hostAndPort}).Hostname())
}

// refuse answers in the form of every other error.
func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(huma.NewError(status, detail)) // whoever has hung up needs no answer
}
