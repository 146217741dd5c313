//go:build databases

package integration

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// kubernetes is a real etcd, API server and Job controller. It has no scheduler and no kubelet, which would change the
// machine's kernel settings: a kubelet of the tests' own does their part.
type kubernetes struct {
	dir, port string
	client    *http.Client
	processes []*exec.Cmd
}

const (
	workerImage = "grind-test-worker"
	inNamespace = "/api/v1/namespaces/load"
)

var controlPlane *kubernetes

func freePort(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = listener.Close() }()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// onKubernetes runs pods until the test ends, and then checks that nothing is left.
func onKubernetes(t *testing.T) *kubernetes {
	if controlPlane == nil {
		controlPlane = &kubernetes{}
		controlPlane.start(t)
	}
	k := controlPlane
	ctx, stop := context.WithCancel(context.Background())
	node := &kubelet{kubernetes: k, t: t, containers: map[string]*podContainer{}}
	node.running.Go(func() { node.run(ctx) })
	t.Cleanup(func() {
		defer node.running.Wait()
		defer stop()
		for _, kind := range []string{"/api/v1/pods", "/api/v1/secrets", "/api/v1/configmaps",
			"/api/v1/serviceaccounts", "/apis/batch/v1/jobs",
			"/apis/rbac.authorization.k8s.io/v1/roles", "/apis/rbac.authorization.k8s.io/v1/rolebindings"} {
			eventually(t, "the last of "+kind+" to go", func() bool {
				code, list := k.call("admin", "GET", kind+"?labelSelector=app.kubernetes.io/name%3Dgrind", "")
				return code == http.StatusOK && len(list.Get("items").Array()) == 0
			})
		}
	})
	return k
}

func (k *kubernetes) start(t *testing.T) {
	var err error
	k.dir, err = os.MkdirTemp("", "grind-test-")
	must(t, err)
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	der, _ := x509.MarshalECPrivateKey(key)
	k.write(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})))
	k.write(t, "tokens", "admin,admin,1,system:masters\nintern,intern,2\n")
	launch := func(line string) {
		words := strings.Fields(line)
		command := exec.CommandContext(context.Background(), words[0], words[1:]...)
		command.Dir = k.dir
		must(t, command.Start())
		k.processes = append(k.processes, command)
	}
	etcd := "http://127.0.0.1:" + freePort(t)
	k.port = freePort(t)
	launch("etcd --unsafe-no-fsync --listen-peer-urls http://127.0.0.1:0 --listen-client-urls " + etcd +
		" --advertise-client-urls " + etcd)
	launch("kube-apiserver --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none " +
		"--cert-dir . --token-auth-file tokens " +
		"--authorization-mode RBAC --service-account-key-file key.pem --service-account-signing-key-file key.pem " +
		"--service-account-issuer test " +
		"--service-cluster-ip-range 10.0.0.0/24 --etcd-servers " + etcd + " --secure-port " + k.port)
	eventually(t, "the API server", func() bool {
		roots := x509.NewCertPool()
		certificate, _ := os.ReadFile(filepath.Join(k.dir, "apiserver.crt"))
		roots.AppendCertsFromPEM(certificate)
		k.client = &http.Client{
			Timeout: 10 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}},
		}
		code, _ := k.call("admin", "GET", "/readyz", "")
		return code == http.StatusOK
	})
	launch("kube-controller-manager --controllers job,garbagecollector --leader-elect=false --secure-port 0 " +
		"--kubeconfig " + k.config(t, "admin"))
	k.call("admin", "POST", "/api/v1/namespaces",
		`{"metadata": {"name": "load", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`)
	image := bounded("sh", "-c", "tar -c grind | docker import - "+workerImage)
	image.Dir = filepath.Dir(program(t).Path)
	must(t, image.Run())
}

func stopKubernetes() {
	if k := controlPlane; k != nil {
		for _, command := range k.processes {
			_, _ = command.Process.Kill(), command.Wait()
		}
		_, _ = os.RemoveAll(k.dir), bounded("docker", "rmi", workerImage).Run()
	}
}

func (k *kubernetes) write(t *testing.T, name, text string) string {
	path := filepath.Join(k.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
		t.Error("cannot write", path)
	}
	return path
}

func (k *kubernetes) config(t *testing.T, user string) string {
	return k.write(t, user+".yaml",
		fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c, users: [{name: u, user: {token: %s}}],
  clusters: [{name: k, cluster: {server: "https://127.0.0.1:%s", certificate-authority: apiserver.crt}}],
  contexts: [{name: c, context: {cluster: k, user: u, namespace: load}}]}`, user, k.port))
}

func (k *kubernetes) call(token, method, path, body string) (int, gjson.Result) {
	request, _ := http.NewRequestWithContext(context.Background(), method, "https://127.0.0.1:"+k.port+path,
		strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/yaml")
	if method == "PATCH" {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	answer, err := k.client.Do(request)
	if err != nil {
		return 0, gjson.Result{}
	}
	defer func() { _ = answer.Body.Close() }()
	text, _ := io.ReadAll(answer.Body)
	return answer.StatusCode, gjson.ParseBytes(text)
}

// grind is grind run, on so many workers.
func (k *kubernetes) grind(t *testing.T, workers int, args ...string) *exec.Cmd {
	return program(t, append([]string{
		"run", "--workers", fmt.Sprint(workers), "--worker-image", workerImage, "--kubeconfig", k.config(t, "admin"),
	}, args...)...)
}

// pod returns that of a worker which is running.
func (k *kubernetes) pod(worker int) gjson.Result {
	_, pods := k.call("admin", "GET", fmt.Sprint(inNamespace,
		"/pods?fieldSelector=status.phase%3DRunning&labelSelector=batch.kubernetes.io/job-completion-index%3D", worker),
		"")
	return pods.Get("items.0")
}

func (k *kubernetes) token(pod gjson.Result) string {
	_, issued := k.call("admin", "POST",
		inNamespace+"/serviceaccounts/"+pod.Get("spec.serviceAccountName").Str+"/token", "{}")
	return issued.Get("status.token").Str
}
