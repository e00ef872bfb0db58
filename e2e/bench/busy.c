// A busy program for the benchmark's recordings: two threads that sort, hash, copy and recurse.
// usage: busy SECONDS [DEPTH]
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#define STEP __attribute__((noinline))

static double seconds;
static int depth = 6;
static volatile uint64_t sink;

static uint64_t next(uint64_t *state) { return *state = *state * 6364136223846793005u + 1442695040888963407u; }

STEP static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

STEP static void sort_numbers(uint64_t *state) {
	int numbers[256];
	for (int i = 0; i < 256; i++) numbers[i] = next(state) >> 44;
	qsort(numbers, 256, sizeof *numbers, compare);
	sink += numbers[7];
}

STEP static void hash_words(uint64_t *state) {
	uint64_t hash = 0;
	for (int i = 0; i < 8000; i++) hash = (hash ^ next(state)) * 1099511628211u;
	sink += hash;
}

STEP static void copy_blocks(uint64_t *state) {
	static __thread char from[1 << 16], to[1 << 16];
	for (int i = 0; i < 100; i++) memcpy(to, from, 8u << next(state) % 13), from[i] = to[i + 1];
	sink += to[3];
}

STEP static uint64_t fibonacci(int n) { return n < 2 ? sink : fibonacci(n - 1) + fibonacci(n - 2) + sink; }

STEP static void descend(uint64_t *state, int levels) {
	if (levels > 0) descend(state, levels - 1);
	else switch (next(state) >> 62) {
		case 0: sort_numbers(state); break;
		case 1: hash_words(state); break;
		case 2: copy_blocks(state); break;
		default: sink += fibonacci(16);
	}
	sink++;
}

static double cpu_seconds(void) {
	struct timespec now;
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

STEP static void *work(void *seed) {
	uint64_t state = (uint64_t)seed;
	while (cpu_seconds() < seconds)
		for (int i = 0; i < 200; i++) descend(&state, (next(&state) >> 40) % depth);
	return NULL;
}

int main(int argc, char **argv) {
	seconds = atof(argv[1]);
	if (argc > 2) depth = atoi(argv[2]);
	pthread_t other;
	pthread_create(&other, NULL, work, (void *)1);
	work((void *)2);
	return pthread_join(other, NULL);
}
