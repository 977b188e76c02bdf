/*
 * The memory that ftr shares with its QEMU plugin.
 *
 * QEMU tells a plugin nothing when the program crashes or is killed. So each thread's encoder lives
 * here, and whoever finds its process gone saves what is left in it.
 */
#pragma once

#include <stdatomic.h>

#include "utils/base/text.h"
#include "utils/pt/source/emu/command.h"
#include "utils/pt/source/encoder.h"

#define ARENA_SLOTS 8192

struct thread_slot {
	_Atomic int32_t pid; /* 0 if the slot is free */
	uint64_t reached;    /* the last instruction that began */
	struct packet_encoder encoder;
};

struct emulator_arena {
	uint64_t size; /* of this struct, to tell a plugin of another build */
	struct encoder_settings settings;
	struct emulator_paths paths;
	char packets[PATH_MAX];

	atomic_bool has_started;
	atomic_uint thread_count;
	atomic_uint slots_used; /* no later one was ever taken */
	atomic_uint lost_threads;
	atomic_uint lost_programs;
	atomic_int write_failure; /* errno */
	struct thread_slot slots[ARENA_SLOTS];
};

/* NULL if all are taken. The encoder is ready. */
struct thread_slot *emulator_arena_claim(struct emulator_arena *arena, int32_t pid, int32_t tid);
/* Saves the packets of the caller's own slot, and frees it. */
void emulator_arena_release(struct emulator_arena *arena, struct thread_slot *slot);
/* The same for the slots that dead processes left, and those that `heir` outlived by an exec. */
void emulator_arena_sweep(struct emulator_arena *arena, const struct thread_slot *heir);
size_t emulator_arena_live_processes(const struct emulator_arena *arena);

void emulator_arena_save(struct emulator_arena *arena, struct text *records);
