package api

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/sync/errgroup"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

const (
	mostBodyBytes, mostURLBytes = 64 << 10, 64 << 10
	// requestTime bounds a request's work on the store, and answerTime that together with the sending of its answer.
	requestTime, answerTime = 25 * time.Second, 50 * time.Second
)

// Config is what a server serves, and to whom.
type Config struct {
	Info Info
	// Token, if it is set, must come with every request but those for health.
	Token string
	Now   func() time.Time
	Log   *log.Logger

	XP       xp.Design
	Curve    xp.Curve
	Account  func(player string, clock xp.Clock) xp.Account
	Boards   leaderboard.Service
	Profiles *profile.Design // or nil

	XPStorage, BoardStorage, ProfileStorage Storage
	// Writing runs any work that writes. It returns store.ErrDiskFull in place of waiting for room.
	Writing func(work func() error) error
	// ShutdownTime is how long a shutdown waits for the requests that have begun.
	ShutdownTime time.Duration
}

type server struct {
	Config
	api      huma.API
	schedule *schedule
	metrics  *metrics
	lists    listReader
	// running ends when a shutdown has stopped waiting.
	running context.Context
}

// checkCasing changes a setting that the router has only for the whole program. Left alone, it would take "AMOUNT"
// beside "amount", check the one and store the other.
var checkCasing = sync.OnceFunc(func() { huma.ValidateStrictCasing = true })

// Serve answers requests, and runs the XP design's job, until ctx ends. It then gives the requests that it has begun
// ShutdownTime to finish, and cuts off the rest.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	checkCasing()
	running, cutOff := context.WithCancel(context.WithoutCancel(ctx))
	defer cutOff()
	s := &server{Config: config, running: running, lists: newListReader(config.Profiles)}
	mux := http.NewServeMux()
	s.schedule = newSchedule(&s.Config)
	s.metrics = newMetrics(s.schedule)

	described := huma.DefaultConfig("grind reference service", config.Info.Version)
	described.DocsPath = ""
	described.SchemasPath = ""
	described.CreateHooks = nil                   // the page of docs would load scripts from elsewhere
	described.RejectUnknownQueryParameters = true // or a misspelt modifier would show another board
	described.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	if config.Token != "" {
		described.Security = []map[string][]string{{"token": {}}}
	}
	s.api = humago.New(mux, described)
	s.api.UseMiddleware(s.metrics.timeRequest)
	get(s, getInfo, func(context.Context, *struct{}) (Info, error) { return s.Info, nil })
	s.serveXP()
	s.serveLeaderboards()
	s.serveProfiles()
	mux.Handle("GET /metrics", s.metrics.handler())
	mux.HandleFunc("GET "+healthPath, s.health)

	// The stores are closed once this returns, so it waits for every connection's handler to end.
	var connections sync.WaitGroup
	defer connections.Wait()
	web := &http.Server{
		Handler: s.guard(mux), ErrorLog: config.Log,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: requestTime, WriteTimeout: answerTime,
		IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return running },
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				connections.Add(1)
			case http.StateClosed:
				connections.Done()
			}
		},
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		s.schedule.run(ctx)
		limited, cancel := context.WithTimeout(running, config.ShutdownTime)
		defer cancel()
		if err := web.Shutdown(limited); !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		config.Log.Printf("Cutting off the requests that are unfinished after %s.", config.ShutdownTime)
		defer cutOff()
		return web.Close()
	})
	return group.Wait()
}

// health makes a real read, so that it fails when the store does. It fails too while writes are being turned away.
func (s *server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	err := s.Writing(func() error {
		_, err := s.XP.Read(ctx, s.Account("\x01", nil)) // no player can have that name
		return err
	})
	if err != nil {
		detail := "the store does not answer"
		if errors.Is(err, store.ErrDiskFull) {
			detail = err.Error()
		}
		w.Header().Set("Retry-After", retryAfter)
		refuse(w, http.StatusServiceUnavailable, detail)
		return
	}
	_, _ = fmt.Fprintln(w, "ok") // whoever has hung up needs no answer
}

func (r route) operation(method string, status int) huma.Operation {
	return huma.Operation{
		OperationID: r.name, Method: method, Path: r.path, Summary: r.summary, DefaultStatus: status,
		MaxBodyBytes: mostBodyBytes,
	}
}

func get[In, Out any](s *server, r route, read func(context.Context, *In) (Out, error)) {
	huma.Register(s.api, r.operation(http.MethodGet, http.StatusOK),
		func(ctx context.Context, in *In) (*body[Out], error) {
			ctx, cancel := context.WithTimeout(ctx, requestTime)
			defer cancel()
			out, err := read(ctx, in)
			return &body[Out]{out}, s.failure(r, err)
		})
}
