package proc

// A Limit is a soft resource limit, as in setrlimit(2).
type Limit struct {
	Resource int
	Soft     uint64
}
