package proc

// Limits are resource limits, by the names that prlimit(1) uses, such as
// "nofile". The greatest uint64 means no limit. A name that this system does
// not have is ignored.
type Limits = map[string]uint64
