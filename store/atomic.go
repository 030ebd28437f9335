package store

// IsAtomic reports whether the appends of a call are one step: see [Append.Atomic].
func IsAtomic(appends []Append) bool {
	for i := range appends {
		if appends[i].Atomic {
			return true
		}
	}
	return false
}

// FailTogether is for a store that has checked a call's appends, and written none. If the call
// is atomic and one of its results is a failure, it fails the others too, and reports true.
func FailTogether(appends []Append, results []Appended) bool {
	failed := false
	for i := range results {
		failed = failed || results[i].Err != nil
	}
	if !failed || !IsAtomic(appends) {
		return false
	}
	for i := range results {
		if results[i].Err == nil {
			results[i] = Appended{Err: ErrConflict}
		}
	}
	return true
}
