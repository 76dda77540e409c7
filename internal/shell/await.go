package shell

import "maps"

// A loop or a trap may run a file after a later line of the script has saved it.

// await notes that a file is run, with what has been saved in it so far.
func (r *reader) await(file word, dirs []word) {
	for _, dir := range dirs {
		path := pathFact(r.under(dir, file))
		if _, ok := r.awaited[path.Text]; r.spend(len(path.Text)) && !path.Glob && (ok || r.unordered > 0) {
			if r.awaited == nil {
				r.awaited = map[string]bool{}
			}
			r.awaited[path.Text] = false
		}
	}
}

// unorder starts a loop or a trap, and returns what ends it.
func (r *reader) unorder() (end func()) {
	r.unordered++
	return func() {
		if r.unordered--; r.unordered == 0 && r.traps == "" && r.spend(len(r.awaited)) {
			maps.DeleteFunc(r.awaited, func(_ string, unread bool) bool { return !unread })
		}
	}
}

// checkAwaited is for the end of the script.
func (r *reader) checkAwaited() {
	for _, unread := range r.awaited {
		if unread {
			note(&r.parts[0].Unreadable, "a loop or a trap may run a file that the script writes further on")
		}
	}
}
