package spec

// ProgramName returns the name of the first program on a shell line.
func ProgramName(line string) string { return programName([]string{line}) }
