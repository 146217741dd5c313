//go:build databases

package integration

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// kubelet runs each pod as a container on the machine's network. Like a real one, it goes by what it sees at each look,
// so a request or a signal that was lost is sent again.
type kubelet struct {
	*kubernetes
	t          *testing.T
	containers map[string]*podContainer
	running    sync.WaitGroup
}

type podContainer struct {
	signalled time.Time
	ended     chan struct{}
	said      []byte
	code      int
}

func (c *podContainer) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

func (k *kubelet) run(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		_, pods := k.call("admin", "GET", inNamespace+"/pods", "")
		for _, pod := range pods.Get("items").Array() {
			k.sync(pod)
		}
	}
	for name, c := range k.containers {
		if !c.hasEnded() {
			_ = bounded("docker", "kill", "--signal", "QUIT", name).Run() // on which it prints where it is
		}
		<-c.ended
		if k.t.Failed() {
			k.t.Logf("%s ended with %d: %s", name, c.code, c.said)
		}
	}
}

func (k *kubelet) sync(pod gjson.Result) {
	name := pod.Get("metadata.name").Str
	phase := pod.Get("status.phase").Str
	deleted := pod.Get("metadata.deletionTimestamp").Exists()
	path := inNamespace + "/pods/" + name
	c := k.containers[name]
	report := func(phase, state string) {
		k.call("admin", "PATCH", path+"/status",
			fmt.Sprintf(`{"status": {"phase": %q, "containerStatuses": [{"name": "grind", "state": %s}]}}`, phase,
				state))
	}
	switch over := phase == "Succeeded" || phase == "Failed"; {
	case deleted && (c == nil || over):
		k.call("admin", "DELETE", path+"?gracePeriodSeconds=0", "")
	case over:
	case c != nil && c.hasEnded():
		message, _ := json.Marshal(string(c.said[max(len(c.said)-500, 0):]))
		outcome := "Failed"
		if c.code == 0 {
			outcome = "Succeeded"
		}
		report(outcome,
			fmt.Sprintf(`{"terminated": {"reason": "Error", "exitCode": %d, "message": %s}}`, c.code, message))
	case c != nil && phase == "Pending":
		report("Running", `{"running": {}}`)
	case c != nil:
		if deleted && time.Since(c.signalled) > time.Second { // a container that is only starting misses a signal
			c.signalled, _ = time.Now(), bounded("docker", "kill", "--signal", "TERM", name).Run()
		}
	case pod.Get("spec.nodeSelector").Exists():
		k.call("admin", "PATCH", path+"/status",
			`{"status": {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]}}`)
	case pod.Get("spec.containers.0.image").Str != workerImage:
		report("Pending", `{"waiting": {"reason": "ErrImagePull", "message": "not found"}}`)
	case !pod.Get("spec.nodeName").Exists():
		k.call("admin", "POST", path+"/binding",
			fmt.Sprintf(`{"metadata": {"name": %q}, "target": {"name": "here"}}`, name))
	default:
		c = &podContainer{ended: make(chan struct{})}
		k.containers[name] = c
		report("Running", `{"running": {}}`)
		k.running.Go(func() {
			defer close(c.ended)
			said, err := k.container(k.t, pod, name).CombinedOutput()
			c.said, c.code = said, exitCode(err)
		})
	}
}

// container is the pod as its spec has it: the image, the command, the Secret and the service account's files.
func (k *kubernetes) container(t *testing.T, pod gjson.Result, name string) *exec.Cmd {
	c := pod.Get("spec.containers.0")
	var secret gjson.Result
	for attempt := 0; attempt < 100 && !secret.Get("data").Exists(); attempt++ { // it is made just after the Job
		time.Sleep(20 * time.Millisecond)
		_, secret = k.call("admin", "GET", inNamespace+"/secrets/"+pod.Get("spec.volumes.0.secret.secretName").Str, "")
	}
	for file, content := range secret.Get("data").Map() {
		text, _ := base64.StdEncoding.DecodeString(content.Str)
		k.write(t, name+"/0/"+file, string(text))
	}
	authority, _ := os.ReadFile(filepath.Join(k.dir, "apiserver.crt"))
	for file, text := range map[string]string{"token": k.token(pod), "ca.crt": string(authority), "namespace": "load"} {
		k.write(t, name+"/1/"+file, text)
	}
	args := []string{
		"run", "--rm", "--name", name, "--network", "host", "--read-only", "--cap-drop", "ALL", "--user", "65532",
		"-w", c.Get("workingDir").Str, "-e", "KUBERNETES_SERVICE_HOST=127.0.0.1", "-e",
		"KUBERNETES_SERVICE_PORT=" + k.port,
		"-e", "JOB_COMPLETION_INDEX=" + pod.Get(`metadata.annotations.batch\.kubernetes\.io/job-completion-index`).Str,
	}
	given := 0 // the Secret, and then the service account
	for _, mount := range c.Get("volumeMounts").Array() {
		if pod.Get(fmt.Sprintf("spec.volumes.#(name==%q).emptyDir", mount.Get("name").Str)).Exists() {
			args = append(args, "--tmpfs", mount.Get("mountPath").Str+":mode=777")
			continue
		}
		args = append(args, "-v", fmt.Sprintf("%s/%s/%d:%s:ro", k.dir, name, given, mount.Get("mountPath")))
		given++
	}
	args = append(args, c.Get("image").Str)
	for _, word := range c.Get("command").Array() {
		args = append(args, word.Str)
	}
	return bounded("docker", args...)
}
