//go:build databases

package integration

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"grind/docker/kube"
	"grind/reports/result"
	"grind/service/store"
)

func finish(t *testing.T, command *exec.Cmd) *result.Result {
	t.Helper()
	out := t.TempDir()
	command.Args = append(command.Args, "--out", out)
	if said, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	r, err := result.Open(out)
	must(t, err)
	return r
}

// atStep runs a command, does something when it first prints a word, and returns all that it said, and its exit code.
func atStep(t *testing.T, command *exec.Cmd, word string, do func()) (said string, code int) {
	progress, _ := command.StderrPipe()
	must(t, command.Start())
	for lines := bufio.NewScanner(progress); lines.Scan(); said += lines.Text() + "\n" {
		if strings.Contains(lines.Text(), word) && !strings.Contains(said, word) {
			do()
		}
	}
	return said, exitCode(command.Wait())
}

func TestFourWorkersGiveTheEntriesAndAuditOfOne(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		k, cluster := onKubernetes(t), sharedCluster(t, name)
		before := namespaces(t, cluster)
		args := []string{
			"xp-designs", "--designs", "rollup,rollup-safe,counter", "--store", urlOf(cluster), "--players", "203",
			"--weeks", "2", "--rate", "400", "--duration", "500ms",
		}
		one := finish(t, program(t, append([]string{"run"}, args...)...))
		four := finish(t, k.grind(t, 4, args...))
		exact := func(r *result.Result) string {
			figures := []any{r.Traffic, r.Scenario, r.Thresholds}
			for _, v := range r.Variants {
				figures = append(figures, v.Audit, v.Loaded.Players, v.Loaded.Entries, v.Cost, v.Job,
					v.Read.RowsPerRead, v.Read.Count+v.Write.Count, v.Read.Errors+v.Write.Errors)
			}
			text, _ := json.Marshal(figures)
			return string(text)
		}
		if exact(one) != exact(four) || four.Find("rollup").Audit.XPLost == 0 ||
			four.Find("counter").Audit.XPExtra == 0 || four.Workers.Count != 4 {
			t.Errorf("one:  %s\nfour: %s", exact(one), exact(four))
		}
		if after := namespaces(t, cluster); !slices.Equal(before, after) {
			t.Error(before, "became", after)
		}
		t.Logf("turns began at most %.1f ms apart", four.Workers.StartSpread)
	})
}

func TestAWorkerThatIsLostOrStoppedLeavesNothingAndNoFigures(t *testing.T) {
	name := stores()[len(stores())-1]
	for label, c := range map[string]struct {
		do   func(*kubernetes, *exec.Cmd)
		code int
		says string
	}{
		"killed": {func(k *kubernetes, _ *exec.Cmd) {
			_ = bounded("docker", "kill", k.pod(0).Get("metadata.name").Str).Run()
		}, 1, "worker 0 was lost"},
		"evicted": {func(k *kubernetes, _ *exec.Cmd) {
			k.call("admin", "DELETE", inNamespace+"/pods/"+k.pod(1).Get("metadata.name").Str, "")
		}, 1, "worker"},
		"ctrl-c": {func(_ *kubernetes, run *exec.Cmd) { _ = run.Process.Signal(os.Interrupt) }, 130, "interrupted"},
	} {
		t.Run(label, func(t *testing.T) {
			k := onKubernetes(t)
			cluster := sharedCluster(t, name)
			out := t.TempDir()
			before := namespaces(t, cluster)
			run := k.grind(t, 3, "--store", urlOf(cluster), "--players", "60", "--weeks", "1", "--duration", "1m",
				"--threshold", "audit.players_wrong == 0", "--out", out)
			said, code := atStep(t, run, "Loading", func() { c.do(k, run) })
			r, err := result.Open(out)
			must(t, err)
			if code != c.code || !strings.Contains(said, c.says) || strings.Contains(said, "left behind") ||
				!r.Partial || r.Traffic.Entries != 0 || r.Thresholds[0].Outcome != result.Unjudged ||
				(code == 1) != strings.Contains(strings.Join(r.Notes, ""), "invalid") ||
				!slices.Equal(before, namespaces(t, cluster)) {
				t.Errorf("exit code %d, with %q and %q, after:\n%s", code, r.Notes, namespaces(t, cluster), said)
			}
		})
	}
}

func TestASecondPodForOneWorkerDoesNothingAndNoWorkerMayDoMuch(t *testing.T) {
	k, out := onKubernetes(t), t.TempDir()
	run := k.grind(t, 2, "--store", urlOf(sharedCluster(t, stores()[0])), "--designs", "counter", "--players", "40",
		"--weeks", "1", "--duration", "4s", "--out", out)
	said, code := atStep(t, run, "Loading", func() {
		pod := k.pod(1)
		if said, err := k.container(t, pod, uniqueName()).CombinedOutput(); err == nil ||
			!strings.Contains(string(said), "has been started before") {
			t.Errorf("%v: %s", err, said)
		}
		for _, path := range []string{"/secrets/" + pod.Get("spec.serviceAccountName").Str, "/configmaps", "/pods"} {
			if code, _ := k.call(k.token(pod), "GET", inNamespace+path, ""); code != http.StatusForbidden {
				t.Error("a worker gets", code, "for", path)
			}
		}
	})
	r, err := result.Open(out)
	must(t, err)
	if v := r.Variants[0]; code != 0 || v.Audit.PlayersChecked != 40 ||
		strings.Contains(strings.Join(r.Notes, ""), "answers differ") || v.Loaded.Entries != r.Traffic.Entries {
		t.Errorf("%+v after:\n%s", v.Audit, said)
	}
}

// An API server whose etcd cannot report progress never learns that its cache of ConfigMaps is as new as another
// object's change.
func TestAWorkerIsHeardThoughSomethingElseHasChangedSince(t *testing.T) {
	k := onKubernetes(t)
	t.Setenv("KUBECONFIG", k.config(t, "admin"))
	job := strings.ReplaceAll(uniqueName(), "_", "-")
	join := func(index string) *kube.Worker {
		k.call("admin", "POST", inNamespace+"/configmaps", `{metadata: {name: `+job+"-"+index+`}, data: {pod: ""}}`)
		t.Setenv("JOB_COMPLETION_INDEX", index)
		w, err := kube.Join(t.Context(), job, 2)
		must(t, err)
		return w
	}
	first := join("0")
	second := join("1")
	answered := make(chan string, 1)
	go func() {
		answer, err := second.Barrier(t.Context(), "greeting", []byte("world"), nil)
		answered <- fmt.Sprintf("%s, %v", answer, err)
	}()
	eventually(t, "the second worker", func() bool {
		_, post := k.call("admin", "GET", inNamespace+"/configmaps/"+job+"-1", "")
		return post.Get("data.meeting").Exists()
	})
	k.call("admin", "POST", inNamespace+"/secrets", `{metadata: {name: `+job+`}}`)
	_, err := first.Barrier(t.Context(), "greeting", []byte("hello"), func(all [][]byte) ([]byte, error) {
		return bytes.Join(all, []byte(" ")), nil
	})
	must(t, err)
	if got := <-answered; got != "hello world, <nil>" {
		t.Error(got)
	}
}

func TestWorkersThatCannotStartSayWhy(t *testing.T) {
	k := onKubernetes(t)
	closed := k.write(t, "closed.yaml",
		`{apiVersion: v1, kind: Config, current-context: c, clusters: [{name: k, `+
			`cluster: {server: "http://127.0.0.1:1"}}], contexts: [{name: c, context: {cluster: k}}]}`)
	for _, c := range []struct {
		args, says string
		code       int
	}{
		{"--kubeconfig " + k.config(t, "intern"), "you may not create jobs", 2},
		{"--kubeconfig " + k.config(t, "stranger"), "refused the kubeconfig's credentials", 2},
		{"--kubeconfig " + closed, "no answer from Kubernetes", 1},
		{"--namespace nowhere", `"nowhere" not found`, 2},
		{"--worker-requests cpu=lots", "refused to make the jobs", 2},
		{"--worker-image 127.0.0.1:1/nothing --start-timeout 3s", "cannot pull 127.0.0.1:1/nothing", 2},
		{"--node-selector pool=none --start-timeout 2s", "is at Unschedulable", 1},
		{"--store cql://127.0.0.1:1", "worker 0: no answer from 127.0.0.1:1", 1},
	} {
		said, err := k.grind(t, 2, append([]string{"--store", "memory", "--out", t.TempDir()},
			strings.Fields(c.args)...)...).CombinedOutput()
		if exitCode(err) != c.code || !strings.Contains(string(said), c.says) ||
			strings.Contains(string(said), "left behind") {
			t.Errorf("%s: %v: %s", c.args, err, said)
		}
	}
}
