package embedded

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"grind/service/store"
)

// roomPoll is how often a write that found the disk full is tried again.
const roomPoll = 100 * time.Millisecond

// Disk holds stores that outlive a full disk. Pebble ends the process when it cannot write its log or its manifest, so
// here it never hears of that: a write that finds no room waits until there is some. Meanwhile Do turns callers away.
type Disk struct {
	files vfs.FS
	// onChange is told when the disk becomes full, and when it has room again.
	onChange func(isFull bool)
	working  sync.WaitGroup

	mu      sync.Mutex
	waiting int           // writes that have found no room
	full    chan struct{} // closed while there are any
	stores  []*Store
}

// NewDisk opens no store yet.
func NewDisk(files vfs.FS, onChange func(isFull bool)) *Disk {
	d := &Disk{onChange: onChange, full: make(chan struct{})}
	d.files = waitingFS{files, d}
	return d
}

// Open returns the store in dir, and makes it if there is none. Close closes it.
func (d *Disk) Open(dir string) (*Store, error) {
	var opened *Store
	err := d.Do(func() (err error) {
		opened, err = openForService(d.files, dir)
		if err != nil {
			return err
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.stores = append(d.stores, opened)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// Do runs work that may write. It returns store.ErrDiskFull as soon as the disk is full, and if the work has begun by
// then it goes on once there is room.
func (d *Disk) Do(work func() error) error {
	d.mu.Lock()
	isFull, full := d.waiting > 0, d.full
	d.mu.Unlock()
	if isFull {
		return store.ErrDiskFull
	}
	done := make(chan error, 1)
	d.working.Go(func() { done <- work() })
	select {
	case err := <-done:
		return err
	case <-full:
		return store.ErrDiskFull
	}
}

// Close closes the stores. On a full disk it returns before that is done.
// Whatever was synced is safe, as after a crash.
func (d *Disk) Close() error {
	closed := make(chan error, 1)
	go func() {
		d.working.Wait()
		var err error
		for _, s := range d.stores {
			err = errors.Join(err, s.Close())
		}
		closed <- err
	}()
	d.mu.Lock()
	full := d.full
	d.mu.Unlock()
	select {
	case err := <-closed:
		return err
	case <-full:
		return nil
	}
}

func lacksRoom(err error) bool {
	return err != nil && (vfs.IsNoSpaceError(err) || errors.Is(err, syscall.EDQUOT))
}

// whenThereIsRoom repeats an operation until it succeeds, or fails for another reason.
func (d *Disk) whenThereIsRoom(operation func() error) error {
	err := operation()
	if !lacksRoom(err) {
		return err
	}
	d.beginWaiting()
	defer d.endWaiting()
	for lacksRoom(err) {
		time.Sleep(roomPoll)
		err = operation()
	}
	return err
}

func (d *Disk) beginWaiting() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting++
	if d.waiting == 1 {
		d.onChange(true)
		close(d.full)
	}
}

func (d *Disk) endWaiting() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting--
	if d.waiting == 0 {
		d.onChange(false)
		d.full = make(chan struct{})
	}
}

// waitingFS has every operation that needs room wait for it.
type waitingFS struct {
	vfs.FS
	disk *Disk
}

func (fs waitingFS) openForWriting(open func() (vfs.File, error)) (vfs.File, error) {
	var file vfs.File
	err := fs.disk.whenThereIsRoom(func() (err error) {
		file, err = open()
		return err
	})
	if err != nil {
		return nil, err
	}
	return waitingFile{file, fs.disk}, nil
}

func (fs waitingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return fs.openForWriting(func() (vfs.File, error) { return fs.FS.Create(name, category) })
}

func (fs waitingFS) ReuseForWrite(oldName, newName string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return fs.openForWriting(func() (vfs.File, error) { return fs.FS.ReuseForWrite(oldName, newName, category) })
}

func (fs waitingFS) Rename(oldName, newName string) error {
	return fs.disk.whenThereIsRoom(func() error { return fs.FS.Rename(oldName, newName) })
}

func (fs waitingFS) MkdirAll(dir string, permissions os.FileMode) error {
	return fs.disk.whenThereIsRoom(func() error { return fs.FS.MkdirAll(dir, permissions) })
}

// waitingFile does not repeat a failed sync. The kernel may have dropped the data by then, and the second would succeed
// without it.
type waitingFile struct {
	vfs.File
	disk *Disk
}

func (f waitingFile) Write(data []byte) (written int, err error) {
	err = f.disk.whenThereIsRoom(func() error {
		n, err := f.File.Write(data[written:])
		written += n
		return err
	})
	return written, err
}
