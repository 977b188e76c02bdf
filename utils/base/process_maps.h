/* The memory mappings of a live process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/vector.h"

struct process_mapping {
	uint64_t start;
	uint64_t end;
	uint64_t file_offset;
	uint64_t inode;
	bool is_executable;
	char *path; /* as the kernel shows it; may be empty */
};

typedef VECTOR(struct process_mapping) process_maps;

/* Empty if the task is gone. */
void process_maps_init(process_maps *maps, int32_t tid);
/* Stops after the mapping that reaches this address, which is faster where there are many. */
void process_maps_init_up_to(process_maps *maps, int32_t tid, uint64_t address);
void process_maps_deinit(process_maps *maps);
#define AUTO_MAPS __attribute__((cleanup(process_maps_deinit)))

/* The mapping that holds an address, or NULL. */
const struct process_mapping *process_maps_find(const process_maps *maps, uint64_t address);
