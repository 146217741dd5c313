package boardsim

// SpillPlays has the plays go to a file, however few they are.
func (w *Workload) SpillPlays() { w.mostInMemory = 0 }
