package core

// worklist is a set that keeps the order of insertion, so that a run can be replayed.
type worklist[T comparable] struct {
	items  []T
	listed map[T]struct{}
}

func (w *worklist[T]) add(item T) {
	if _, listed := w.listed[item]; listed {
		return
	}
	if w.listed == nil {
		w.listed = map[T]struct{}{}
	}
	w.items, w.listed[item] = append(w.items, item), struct{}{}
}

func (w *worklist[T]) empty() bool { return len(w.items) == 0 }

// take empties the list, and returns what it held.
func (w *worklist[T]) take() []T {
	items := w.items
	for _, item := range items {
		delete(w.listed, item)
	}
	w.items = nil
	return items
}

// pop removes the first item of a queue.
func pop[T any](queue *[]T) T {
	var none T
	first := (*queue)[0]
	if (*queue)[0], *queue = none, (*queue)[1:]; len(*queue) == 0 {
		*queue = nil
	}
	return first
}
