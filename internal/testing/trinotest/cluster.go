// Package trinotest runs a real Trino cluster on loopback: a coordinator, and a worker that does all the work.
package trinotest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testing/testenv"
)

// Cluster is a running cluster. It has no catalogs until a test runs CREATE CATALOG.
type Cluster struct {
	Dir string
	// Port takes any user's word. TLSPort wants a password or a token.
	Port, TLSPort int

	nodes []*exec.Cmd
}

var shared struct {
	sync.Once
	cluster *Cluster
}

// Shared returns the test binary's one cluster. It skips the test unless scripts/test-trino asks for one.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	if os.Getenv("PADDOCK_TEST_TRINO") == "" {
		t.Skip("needs a Trino cluster; run scripts/test-trino")
	}
	shared.Do(func() { shared.cluster = start(t) })
	if shared.cluster == nil {
		t.Fatal("the cluster did not start")
	}
	return shared.cluster
}

// StopShared is for the end of TestMain.
func StopShared() {
	if shared.cluster != nil {
		shared.cluster.stop()
	}
}

func (c *Cluster) stop() {
	for _, node := range c.nodes {
		_ = node.Process.Kill() // it may have ended already
	}
	_ = os.RemoveAll(c.Dir) // it is a temporary folder
}

// NoRules restricts nobody. A cluster starts with it.
const NoRules = `{"catalogs": [{"allow": "owner"}]}`

// refresh is how long the coordinator goes without reading its rules again.
const refresh = 200 * time.Millisecond

// Install replaces the access rules, and returns once they apply.
func (c *Cluster) Install(rules []byte) error {
	path := filepath.Join(c.Dir, "rules.json")
	err := errors.Join(os.WriteFile(path+".new", rules, 0o600), os.Rename(path+".new", path))
	time.Sleep(refresh + refresh/10)
	return err
}

// Rules returns the access rules that are installed.
func (c *Cluster) Rules() ([]byte, error) { return os.ReadFile(filepath.Join(c.Dir, "rules.json")) }

const everyNode = `node.environment=test
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
plugin.dir={dir}/plugin
discovery.uri=http://127.0.0.1:{port}
internal-communication.shared-secret=shared-by-two-test-nodes
catalog.management=dynamic
http-server.log.enabled=false
task.concurrency=1
task.info.max-age=10s
`

const coordinatorNode = `coordinator=true
node-scheduler.include-coordinator=false
catalog.store=memory
query.max-history=20
query.min-expire-age=20s
http-server.http.port={port}
http-server.https.enabled=true
http-server.https.port={tls}
http-server.https.keystore.path={dir}/server.pem
http-server.authentication.type=PASSWORD,JWT
http-server.authentication.jwt.key-file={dir}/token.key
http-server.authentication.allow-insecure-over-http=true
`

func start(t testing.TB) *Cluster {
	bin := testenv.Conda(t, "trino-server=434")
	home := filepath.Join(bin, "..", "opt", "trino-server")
	dir, err := os.MkdirTemp("", "paddock-trino-")
	if err != nil {
		t.Fatal(err)
	}
	c := &Cluster{Dir: dir, Port: testenv.FreePort(t), TLSPort: testenv.FreePort(t)}
	ended := make(chan error, 2)
	err = c.configure(home, testenv.FreePort(t))
	for _, node := range []string{"coordinator", "worker"} {
		if err == nil {
			err = c.launch(filepath.Join(bin, "java"), home, node, ended)
		}
	}
	if err == nil {
		err = c.awaitStart(ended)
	}
	if err != nil {
		c.stop()
		t.Fatalf("starting Trino: %v", err)
	}
	return c
}

func (c *Cluster) configure(home string, workerPort int) error {
	files, err := credentials()
	if err != nil {
		return err
	}
	files["rules.json"] = NoRules
	files["coordinator/etc/config.properties"] = everyNode + coordinatorNode
	files["coordinator/etc/access-control.properties"] = "access-control.name=file\nsecurity.config-file={dir}/rules.json\nsecurity.refresh-period=" + refresh.String()
	files["coordinator/etc/password-authenticator.properties"] = "password-authenticator.name=file\nfile.password-file={dir}/passwords"
	files["worker/etc/config.properties"] = everyNode + fmt.Sprintf("coordinator=false\nhttp-server.http.port=%d\n", workerPort)
	fill := strings.NewReplacer("{dir}", c.Dir, "{port}", fmt.Sprint(c.Port), "{tls}", fmt.Sprint(c.TLSPort))
	for name, content := range files {
		path := filepath.Join(c.Dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(fill.Replace(content)), 0o600))
	}
	err = errors.Join(err, os.Mkdir(filepath.Join(c.Dir, "plugin"), 0o700))
	for _, plugin := range []string{"memory", "postgresql", "mysql", "mariadb", "blackhole", "password-authenticators"} {
		err = errors.Join(err, os.Symlink(filepath.Join(home, "plugin", plugin), filepath.Join(c.Dir, "plugin", plugin)))
	}
	return err
}

// launch starts a node with the quick compiler and the serial collector, which suit a short life on few cores.
func (c *Cluster) launch(java, home, node string, ended chan<- error) error {
	log, err := os.Create(filepath.Join(c.Dir, node+".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms1536m", "-Xmx1536m", "-XX:ReservedCodeCacheSize=256m",
		"-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties", "-Dnode.id="+node,
		"-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	command.Dir, command.Stdout, command.Stderr = filepath.Join(c.Dir, node), log, log
	testenv.EndWithParent(command)
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the node is tied to the thread that starts it
		err := command.Start()
		if started <- err; err == nil {
			ended <- fmt.Errorf("the %s ended (%w):\n%s", node, command.Wait(), c.logTail(node))
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	c.nodes = append(c.nodes, command)
	return nil
}

func (c *Cluster) logTail(node string) string {
	log, _ := os.ReadFile(filepath.Join(c.Dir, node+".log")) // no log is an empty one
	return string(log[max(0, len(log)-4000):])
}

func (c *Cluster) awaitStart(ended <-chan error) error {
	deadline := time.After(10 * time.Minute)
	for _, node := range []string{"coordinator", "worker"} {
		for !strings.Contains(c.logTail(node), "SERVER STARTED") {
			select {
			case err := <-ended:
				return err
			case <-deadline:
				return fmt.Errorf("the %s is still starting:\n%s", node, c.logTail(node))
			case <-time.After(100 * time.Millisecond):
			}
		}
	}
	return nil
}
