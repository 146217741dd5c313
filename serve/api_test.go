package serve_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"grind/serve"
	"grind/serve/servetest"
	"grind/service/store"
	"grind/service/store/storetest"
	"grind/service/xp"
	"grind/units"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// call posts a body if there is one. Headers are names and values.
func call(t *testing.T, url, body string, headers ...string) (int, string) {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	request.Close = true
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
		if pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	text, err := io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	return response.StatusCode, string(text)
}

func TestTheClientAndTheServiceKeepEveryPromiseOfAStore(t *testing.T) {
	url, _ := servetest.Start(t, serve.Options{})
	for _, prefix := range []string{"", "another run/"} { // which sees nothing of the first
		client := servetest.Connect(t, url, prefix)
		storetest.RunLeaderboard(t, client.Boards())
		storetest.RunProfile(t, client.Profiles())
		storetest.RunConcurrentProfiles(t, client.Profiles())
		if shown, ranked, truth := storetest.Stampede(t, client.Boards()); !slices.Equal(shown, truth) ||
			!slices.Equal(ranked, truth) {
			t.Errorf("the board is\n%v\nand the ranks\n%v\nwant\n%v", shown, ranked, truth)
		}
		for _, name := range storetest.AwkwardNames() {
			must(t, client.Grant(t.Context(), name, xp.Grant{
				ID: uuid.NewSHA1(uuid.Nil, []byte(name)), Mini: name, Amount: 3, Time: noon,
			}, noon))
			if totals, err := client.Totals(t.Context(), name, nil); err != nil ||
				!slices.Equal(totals, xp.Totals{{Mini: name, XP: 3}}) {
				t.Errorf("%q has %v: %v", name, totals, err)
			}
		}
	}
}

const (
	noon       = units.Time(1_767_614_400_000)
	id         = `"id":"0b0e3f1c-6a52-4c3e-9f10-5d2f6a7b8c9d"`
	grant      = `{` + id + `,"player":"Andy","mini":"Gnoll Brute","amount":3,"occurred_at":"2026-01-05T12:00:00Z"}`
	submission = `{` + id +
		`,"track":"t","player":"Andy","difficulty":"expert","instrument":"guitar",` +
		`"score":5,"played_at":"2026-01-05T12:00:00Z"}`
	change = `{` + id + `,"player":"Andy","battery":5}`
	image  = `{` + id + `,"player":"Andy","magazine":"m","at":"2026-01-05T12:00:00Z","data":"AAAA"}`
	board  = "track=t&difficulty=expert&instrument=guitar"
)

func TestABadRequestNamesItsFaultAndChangesNothing(t *testing.T) {
	url, _ := servetest.Start(t, serve.Options{Store: store.Memory})
	with := func(body, old, replacement string) string { return strings.Replace(body, old, replacement, 1) }
	for _, c := range []struct{ path, body, want string }{
		{"/v1/grants", grant[:20], "body"},
		{"/v1/grants", grant + grant, "body"},
		{"/v1/grants", "[]", "expected object"},
		{"/v1/grants", "null", "expected object"},
		{"/v1/grants", with(grant, `"amount":3,`, ""), "amount"},
		{"/v1/grants", with(grant, `:3,`, `:"3",`), "body.amount"},
		{"/v1/grants", with(grant, `:3,`, `:2.5,`), "body.amount"},
		{"/v1/grants", with(grant, `:3,`, `:null,`), "amount"},
		{"/v1/grants", with(grant, `:3,`, `:1e30,`), "body.amount"},
		{"/v1/grants", with(grant, `:3,`, `:3,"amuont":4,`), "body.amuont"},
		{"/v1/grants", with(grant, `:3,`, `:3,"AMOUNT":4000000000000000000,`), "AMOUNT"},
		{"/v1/grants", with(grant, "0b0e", "zzzz"), "body.id"},
		{"/v1/grants", with(grant, "T12:00:00Z", ""), "body.occurred_at"},
		{"/v1/grants", with(grant, "2026-01-05T12:00:00Z", "9999-12-31T23:59:59-10:00"), "body.occurred_at"},
		{"/v1/grants", with(grant, "Andy", ""), "body.player"},
		{"/v1/grants", with(grant, "Andy", `Andy\u0000`), "body.player"},
		{"/v1/grants", with(grant, "Andy", `Andy\u0085`), "body.player"},
		{"/v1/grants", with(grant, "Andy", "Andy\xff"), "body.player"},
		{"/v1/grants", with(grant, "Gnoll", strings.Repeat("x", 300)), "300"},
		{"/v1/grants", with(grant, "Gnoll", strings.Repeat("x", 70_000)), "65536"},
		{"/v1/grants", strings.Repeat("[", 20_000), "depth"},
		{"/v1/submissions", with(submission, `:5,`, `:-1,`), "body.score"},
		{"/v1/submissions", with(submission, `:5,`, `:5,"modifiers":["a",""],`), "body.modifiers[1]"},
		{"/v1/submissions", with(submission, `:5,`, `:5,"accuracy":101,`), "body.accuracy"},
		{"/v1/profile/changes", with(change, "battery", "area_steps"), "area"},
		{"/v1/profile/changes", with(change, `"battery":5`, `"battery":5,"area":"a"`), "area_steps"},
		{"/v1/magazine/images", with(image, "AAAA", "not base64"), "body.data"},
		{"/v1/magazine/images", with(image, "AAAA", strings.Repeat("AAAA", 400_000)), "1572864"},
		{"/v1/xp", "", "query.player"},
		{"/v1/xp?player=%ff", "", "query.player"},
		{"/v1/xp?player=Andy&x=%zz", "", "query"},
		{"/v1/xp?player=" + strings.Repeat("x", 200_000), "", "65536"},
		{"/v1/board/top?" + board + "&modifiers=taps", "", "query.modifiers"},
		{"/v1/board/top?" + board + "&modifier=%00", "", "query.modifier"},
		{"/v1/board/top?" + board + "&limit=10001", "", "10000"},
		{"/v1/board/rank?" + board + "&player=Andy", "", "no score"},
		{"/v1/submission?id=7", "", "query.id"},
	} {
		if status, text := call(t, url+c.path, c.body); status < 400 || status > 499 ||
			!strings.Contains(text, c.want) {
			t.Errorf("%.80s %.200s: got %d %.300s, want a 4xx with %q", c.path, c.body, status, text, c.want)
		}
	}
	for path, want := range map[string]string{
		"/v1/xp?player=Andy": `{"minis":{}}`, "/v1/plays?player=Andy": `{"plays":[]}`,
		"/v1/board/top?" + board:              `{"entries":[]}`,
		"/v1/magazine?player=Andy&magazine=m": `{"items":[]}`,
		"/v1/profile?player=Andy":             `{"battery":0,"pictures":0,"quest_level":0,"areas":{},"changes":0}`,
	} {
		if _, text := call(t, url+path, ""); strings.TrimSpace(text) != want {
			t.Errorf("%s is %s", path, text)
		}
	}
	for path, body := range map[string]string{
		"/v1/grants": grant, "/v1/submissions": submission, "/v1/profile/changes": change, "/v1/magazine/images": image,
	} {
		if status, text := call(t, url+path, body); status != 204 {
			t.Errorf("the sound request to %s gave %d %s", path, status, text)
		}
	}
}

func TestAFullDocumentIsRefusedWithItsLimit(t *testing.T) {
	url, _ := servetest.Start(t, serve.Options{Store: store.Memory, Designs: []string{"nested"}})
	for n := range 16 {
		status, text := call(t, url+"/v1/magazine/images",
			strings.NewReplacer("AAAA", strings.Repeat("AAAA", 360_000), "0b0e", fmt.Sprintf("%04d", n)).Replace(image))
		if full := n == 15; full != (status == 409 && strings.Contains(text, "16 MiB")) || !full && status != 204 {
			t.Errorf("image %d: %d %s", n, status, text)
		}
	}
}

func TestWhoMayCall(t *testing.T) {
	const token = "0123456789abcdef"
	open, _ := servetest.Start(t, serve.Options{Store: store.Memory})
	closed, _ := servetest.Start(t, serve.Options{Store: store.Memory, Token: token, Simulation: true})
	clock := []string{"Grind-Now", "2026-01-05T12:00:00Z"}
	for _, c := range []struct {
		url, body string
		headers   []string
		want      int
	}{
		{open + "/v1/grants", grant, clock, 403},
		{open + "/v1/grants", grant, []string{"Origin", "http://localhost:1"}, 403},
		{open + "/v1/info", "", []string{"Host", "rebound.invalid"}, 403},
		{open + "/v1/info", "", []string{"Host", "localhost:8080"}, 200},
		{closed + "/healthz", "", nil, 200},
		{closed + "/metrics", "", nil, 401},
		{closed + "/v1/grants", grant, nil, 401},
		{closed + "/v1/grants", grant, []string{"Authorization", "Bearer " + token[1:]}, 401},
		{closed + "/v1/grants", grant, []string{"Authorization", "Bearer " + token, "Grind-Now", "noon"}, 422},
		{closed + "/v1/grants", grant, append(clock, "Authorization", "Bearer "+token), 204},
	} {
		if status, text := call(t, c.url, c.body, c.headers...); status != c.want {
			t.Errorf("%s with %q: got %d %s, want %d", c.url, c.headers, status, text, c.want)
		}
	}
	if _, text := call(t, open+"/v1/xp?player=Andy", ""); strings.Contains(text, "Gnoll") {
		t.Errorf("a refused grant was stored: %s", text)
	}
}

func TestItDescribesEveryOperation(t *testing.T) {
	url, _ := servetest.Start(t, serve.Options{Store: store.Memory})
	_, text := call(t, url+"/openapi.json", "")
	operations := gjson.Get(text, `paths.@values.#.@values.@flatten.#.operationId|@flatten`).Array()
	if len(operations) != 15 || gjson.Get(text, "components.schemas.Grant.properties.id.format").Str != "uuid" ||
		gjson.Get(text, "components.schemas.Item.properties.at.type").Str != "string" {
		t.Errorf("%d operations in %s", len(operations), text)
	}
}

func TestTheJobRunsOnScheduleAndTheMetricsShowIt(t *testing.T) {
	var now atomic.Int64
	now.Store(int64(noon))
	url, _ := servetest.Start(t, serve.Options{
		Store: store.Memory, Designs: []string{"rollup"}, Now: func() time.Time { return time.UnixMilli(now.Load()) },
	})
	metrics := func() map[string]string {
		_, text := call(t, url+"/metrics", "")
		found := map[string]string{}
		for _, line := range regexp.MustCompile(`(?m)^grind_(\S+) (.*)$`).FindAllStringSubmatch(text, -1) {
			found[line[1]] = line[2]
		}
		return found
	}
	call(t, url+"/v1/grants", grant)
	if m := metrics(); m["xp_rollup_lag_seconds"] != "0" || m["xp_late_arrivals_total"] != "0" ||
		m[`request_duration_seconds_count{operation="grant",status="204"}`] != "1" {
		t.Errorf("at noon: %v", m)
	}

	now.Add(int64(12*units.Hour + 90*units.Second))
	for m := metrics(); m["xp_rollups_total"] != "1" || m["xp_rollup_lag_seconds"] != "0"; m = metrics() {
		if lag := m["xp_rollup_lag_seconds"]; lag != "90" && m["xp_rollups_total"] == "0" &&
			metrics()["xp_rollups_total"] == "0" {
			t.Fatalf("the job is 90 s overdue, and the lag is %s", lag)
		}
		time.Sleep(20 * time.Millisecond)
	}
	// Only if the job has really moved the cut can this design lose a grant.
	call(t, url+"/v1/grants", strings.Replace(grant, "0b0e", "0000", 1))
	if _, text := call(t, url+"/v1/xp?player=Andy", ""); gjson.Get(text, "minis.Gnoll Brute.total").Int() != 3 ||
		metrics()["xp_late_arrivals_total"] != "1" {
		t.Errorf("after a late grant: %s, %v", text, metrics())
	}
}

func TestInSimulationAPlayersClockNeverGoesBack(t *testing.T) {
	options := serve.Options{Data: t.TempDir(), Simulation: true}
	url, stop := servetest.Start(t, options)
	client := servetest.Connect(t, url, "")
	for i, day := range []units.Duration{0, 5, 1, 9, 2} { // two were overtaken, and claim to be on time
		if day == 2 {
			stop()
			url, _ = servetest.Start(t, options)
			client = servetest.Connect(t, url, "")
		}
		at := noon.Add(day * units.Day)
		must(t, client.Grant(t.Context(), "Andy", xp.Grant{ID: uuid.UUID{byte(i)}, Mini: "m", Amount: 1, Time: at}, at))
		_, err := client.Totals(t.Context(), "Andy", new(at.Add(2*units.Day)))
		must(t, err)
	}
	if totals, err := client.Totals(t.Context(), "Andy", nil); err != nil || totals.Of("m") != 5 {
		t.Errorf("got %v, %v", totals, err)
	}
}

func TestShutdownFinishesTheRequestsThatHaveBegun(t *testing.T) {
	data := t.TempDir()
	url, stop := servetest.Start(t, serve.Options{Data: data})
	dial := func() (net.Conn, error) {
		return new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(url, "http://"))
	}
	conn, err := dial()
	must(t, err)
	answers := bufio.NewReader(conn)
	status := func() int {
		response, err := http.ReadResponse(answers, nil)
		must(t, err)
		return response.StatusCode
	}
	_, err = fmt.Fprintf(conn,
		"POST /v1/grants HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(grant))
	must(t, err)
	if status() != 100 {
		t.Fatal("the request has not begun")
	}
	go stop()
	for other, err := dial(); err == nil; other, err = dial() {
		must(t, other.Close())
	}
	_, err = io.WriteString(conn, grant)
	must(t, err)
	if status() != 204 {
		t.Error("the request was cut short")
	}
	stop()

	url, _ = servetest.Start(t, serve.Options{Data: data})
	if _, text := call(t, url+"/v1/xp?player=Andy", ""); !strings.Contains(text, `"total":3`) {
		t.Errorf("after a restart: %s", text)
	}
}
