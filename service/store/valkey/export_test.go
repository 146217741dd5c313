package valkey

// KeysOfEachCommand gives, for each command that a design may use, whether it writes, and where its keys are among so
// many words, if a word that counts keys says 2.
func KeysOfEachCommand(visit func(name string, writes bool, keysAmong func(words int) []int)) {
	for name, spec := range allowedCommands() {
		visit(name, spec.writes, func(words int) []int { return spec.keysAmong(words, 2) })
	}
}
