package kube

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"text/template"
	"time"
)

//go:embed manifests.yaml.tmpl
var manifestsFile string

// grace is how long a worker that is stopped has to drop its keyspaces.
const grace = 150 * time.Second

// Pods is how and where the workers run.
type Pods struct {
	Access
	Workers int
	// Image has grind at /grind, in the version that launches it.
	Image, PullSecret string
	// Requests and Limits are each worker's, by resource.
	Requests, Limits, NodeSelector map[string]string
	// EventFolder is where the pods have the event files. Volume names a PersistentVolumeClaim to mount there.
	EventFolder, Volume string
	// StartTimeout is how long all of them may take to be running.
	StartTimeout time.Duration
}

// Job is one run's workers.
type Job struct {
	Pods
	// Name is that of its objects. It needs no quoting.
	Name string
	// Files travel in a Secret, and are in each worker's working folder.
	Files map[string][]byte
}

// object is one that a Job needs.
type object struct {
	resource
	name string
}

func postName(job string, worker int) string { return fmt.Sprint(job, "-", worker) }

// objects come in the order in which they are made. The Secret follows the Job that owns it, so that it goes even if
// nobody removes it.
func (j Job) objects() (all []object) {
	for worker := range j.Workers {
		all = append(all, object{core(configMaps), postName(j.Name, worker)})
	}
	for _, r := range []resource{
		core("serviceaccounts"), {rbac, "roles"}, {rbac, "rolebindings"}, {batch, "jobs"}, core("secrets"),
	} {
		all = append(all, object{r, j.Name})
	}
	return all
}

func (j Job) manifest(o object, ownerUID string) ([]byte, error) {
	quote := func(value any) (string, error) { // JSON is YAML, in which a user's text stays text
		text, err := json.Marshal(value)
		return string(text), err
	}
	var posts []string
	for worker := range j.Workers {
		posts = append(posts, postName(j.Name, worker))
	}
	var text bytes.Buffer
	err := template.Must(
		template.New("").Funcs(template.FuncMap{"json": quote}).Parse(manifestsFile),
	).ExecuteTemplate(&text, o.resource.name, struct {
		Job
		Object, OwnerUID string
		Posts            []string
		GraceSeconds     float64
	}{j, o.name, ownerUID, posts, grace.Seconds()})
	return text.Bytes(), err
}

// Print writes what Run would make, but for the contents of the Secret.
func (j Job) Print(out io.Writer) error {
	files := j.Files
	j.Files = map[string][]byte{}
	for name := range files {
		j.Files[name] = nil
	}
	for _, o := range j.objects() {
		text, err := j.manifest(o, "")
		if err == nil {
			_, err = fmt.Fprintf(out, "---\n%s", text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
