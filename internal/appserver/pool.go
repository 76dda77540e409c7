package appserver

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
)

const (
	// queueLength bounds how far reading runs ahead of deciding.
	queueLength = 256

	// These bound the requests that wait for the client or the Guardian.
	maxWaiting      = 10_000
	maxWaitingBytes = 64 << 20
)

var errCanceled = errors.New("canceled by the client")

// A pool runs jobs on one worker for each core. Most jobs take microseconds, and
// so cost no goroutine and no context of their own. One that must wait calls
// [detach] first: it keeps its worker for itself, and another takes that place.
type pool struct {
	ctx     context.Context
	run     func(*worker)
	queue   chan job
	busy    sync.WaitGroup // jobs that have neither ended nor detached
	workers sync.WaitGroup

	mu      sync.Mutex
	waiting map[string][]*worker // by the id of their request
	waiters int
	bytes   int // of their subjects
}

type worker struct {
	job
	pool     *pool
	ctx      context.Context
	cancel   context.CancelCauseFunc
	detached bool
	buffer   []byte
}

type workerKey struct{}

// workerOf returns the worker whose job ctx belongs to.
func workerOf(ctx context.Context) *worker { return ctx.Value(workerKey{}).(*worker) }

func newPool(ctx context.Context, run func(*worker)) *pool {
	p := &pool{ctx: ctx, run: run, queue: make(chan job, queueLength), waiting: map[string][]*worker{}}
	for range runtime.GOMAXPROCS(0) {
		p.workers.Go(p.work)
	}
	return p
}

func (p *pool) submit(j job) {
	p.busy.Add(1)
	p.queue <- j
}

// idle reports whether no job is queued.
func (p *pool) idle() bool { return len(p.queue) == 0 }

// settle waits until each job so far has ended or detached.
func (p *pool) settle() { p.busy.Wait() }

// close waits for all jobs to end.
func (p *pool) close() {
	close(p.queue)
	p.workers.Wait()
}

func (p *pool) work() {
	w := &worker{pool: p}
	w.ctx, w.cancel = context.WithCancelCause(context.WithValue(p.ctx, workerKey{}, w))
	defer w.cancel(nil)
	for j := range p.queue {
		w.job = j
		w.thread.jobs.Add(1)
		p.run(w)
		if w.thread.jobs.Done(); w.detached {
			p.forget(w)
			return
		}
		p.busy.Done()
	}
}

// detach says that the job of ctx is about to wait. Call it on the job's goroutine.
func detach(ctx context.Context) error {
	w := workerOf(ctx)
	if w.detached {
		return nil
	}
	p := w.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiters >= maxWaiting || p.bytes+len(w.subject) > maxWaitingBytes {
		return fmt.Errorf("over the limit of %d requests that wait, or of %d MiB in them", maxWaiting, maxWaitingBytes>>20)
	}
	w.detached, p.waiting[w.id] = true, append(p.waiting[w.id], w)
	p.waiters, p.bytes = p.waiters+1, p.bytes+len(w.subject)
	p.workers.Go(p.work)
	p.busy.Done()
	return nil
}

// forget follows the end of a detached job.
func (p *pool) forget(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiters, p.bytes = p.waiters-1, p.bytes-len(w.subject)
	if p.waiting[w.id] = slices.DeleteFunc(p.waiting[w.id], func(other *worker) bool { return other == w }); len(p.waiting[w.id]) == 0 {
		delete(p.waiting, w.id)
	}
}

// cancel stops the waiting request that has the given id, if there is one.
func (p *pool) cancel(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.waiting[id] {
		w.cancel(errCanceled)
	}
}
