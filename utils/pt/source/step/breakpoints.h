/* The breakpoints in one address space: on the functions that -F names, and on the loader's. */
#pragma once

#include "utils/base/process_maps.h"
#include "utils/pt/source/step/targets.h"

struct breakpoint {
	uint64_t address;
	enum target_role role;
	const struct target_file *file;
	uint8_t original;
};

struct breakpoints {
	int memory;       /* the process's, for reading and writing */
	uint64_t scratch; /* see scratch.h */
	uint64_t spared_start;
	uint64_t spared_size;
	unsigned int users;
	VECTOR(struct breakpoint) all;
	struct map by_address; /* to an index */
};

struct breakpoints *breakpoints_create(int32_t pid, uint64_t scratch);
/* For a child that got a copy of the memory. */
struct breakpoints *breakpoints_fork(const struct breakpoints *parent, int32_t pid);
/* Frees them when the last user has left. */
void breakpoints_release(struct breakpoints *breakpoints);

/* Brings them up to date with the files that are mapped. */
void breakpoints_update(struct breakpoints *breakpoints, struct targets *targets,
			const process_maps *maps);
/* From the next update on, keeps them out of this range alone. No thread may be running in it. */
void breakpoints_spare(struct breakpoints *breakpoints, uint64_t start, uint64_t size);
/* Restores the code. They can still be found, for the threads that have just hit one. */
void breakpoints_withdraw(struct breakpoints *breakpoints);

/* The one at this address, or NULL. */
struct breakpoint *breakpoints_find(const struct breakpoints *breakpoints, uint64_t address);

/* Reads the memory as it would be without them, and returns how much of it there is. */
size_t breakpoints_read(const struct breakpoints *breakpoints, uint64_t address, uint8_t *bytes,
			size_t size);
void breakpoints_write(const struct breakpoints *breakpoints, uint64_t address,
		       const uint8_t *bytes, size_t size);
