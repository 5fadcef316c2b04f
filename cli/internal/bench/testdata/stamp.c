// stamp FILE appends the monotonic time to FILE, as a 64-bit count of nanoseconds.
#include <fcntl.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	int64_t ns = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
	return argc != 2 || write(open(argv[1], O_WRONLY | O_APPEND), &ns, sizeof ns) != sizeof ns;
}
