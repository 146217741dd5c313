package load

import "sync"

// mostQueued is how many operations may wait for a worker before the pacer waits too.
const mostQueued = 1 << 14

// queue gives each operation to the first worker that is free, so that one slow request delays only those with its key.
type queue struct {
	ready chan ticket

	mu sync.Mutex
	// behind has an entry for each key with an operation that is ready or running: those that wait for it.
	behind map[int][]ticket
}

func newQueue() *queue {
	return &queue{ready: make(chan ticket, mostQueued), behind: map[int][]ticket{}}
}

// add reports whether it had to wait for room.
func (q *queue) add(t ticket) (waited bool) {
	if t.key != AnyOrder && q.putBehind(t) {
		return false
	}
	select {
	case q.ready <- t:
		return false
	default:
		q.ready <- t
		return true
	}
}

func (q *queue) putBehind(t ticket) (keyIsBusy bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting, keyIsBusy := q.behind[t.key]
	if keyIsBusy {
		waiting = append(waiting, t)
	}
	q.behind[t.key] = waiting
	return keyIsBusy
}

// serve is one worker. It returns once the queue is closed and empty.
func (q *queue) serve(perform func(ticket)) {
	for t := range q.ready {
		for more := true; more; t, more = q.nextWith(t.key) {
			perform(t)
		}
	}
}

func (q *queue) nextWith(key int) (_ ticket, found bool) {
	if key == AnyOrder {
		return ticket{}, false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting := q.behind[key]
	if len(waiting) == 0 {
		delete(q.behind, key)
		return ticket{}, false
	}
	q.behind[key] = waiting[1:]
	return waiting[0], true
}

func (q *queue) close() { close(q.ready) }
