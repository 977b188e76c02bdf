/*
 * A descriptor in a program that knows nothing of it, and may close it or put another file in its
 * place. It is kept far from the numbers that the program gets, and checked before every use.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* All zeros holds nothing. */
struct held_file {
	int32_t fd;
	uint32_t device;   /* 0 for a perf event, as they all share one inode */
	uint64_t identity; /* the inode, or the event's id */
};

/* `leader` is NULL for the first event of a group. */
bool held_file_open_event(struct held_file *file, const struct perf_event_attr *attributes,
			  const struct held_file *leader);
bool held_file_open_path(struct held_file *file, const char *path);
/* Closes the descriptor only if it is still ours. */
void held_file_release(struct held_file *file);

bool held_file_is_ours(const struct held_file *file);
