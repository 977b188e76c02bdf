#include "utils/pt/source/emu/arena.h"

#include <errno.h>
#include <signal.h>

#include "utils/base/map.h"
#include "utils/pt/perf/writer.h"

#define BEING_SWEPT (-1)

static struct thread_slot *take_free_slot(struct emulator_arena *arena, int32_t pid)
{
	for (unsigned int i = 0; i < ARENA_SLOTS; i++) {
		if (!atomic_compare_exchange_strong(&arena->slots[i].pid, &(int32_t){0}, pid))
			continue;
		for (unsigned int used = 0; used <= i;)
			if (atomic_compare_exchange_weak(&arena->slots_used, &used, i + 1))
				break;
		return &arena->slots[i];
	}
	return NULL;
}

struct thread_slot *emulator_arena_claim(struct emulator_arena *arena, int32_t pid, int32_t tid)
{
	struct thread_slot *slot = take_free_slot(arena, pid);

	if (!slot) {
		emulator_arena_sweep(arena, NULL);
		slot = take_free_slot(arena, pid);
	}
	if (slot)
		packet_encoder_init(&slot->encoder, &arena->settings, arena->packets, tid,
				    atomic_fetch_add(&arena->thread_count, 1));
	else
		atomic_fetch_add(&arena->lost_threads, 1);
	return slot;
}

void emulator_arena_release(struct emulator_arena *arena, struct thread_slot *slot)
{
	packet_encoder_deinit(&slot->encoder);
	if (slot->encoder.write_failure)
		atomic_store(&arena->write_failure, slot->encoder.write_failure);
	atomic_store(&slot->pid, 0);
}

static bool is_alive(int32_t pid)
{
	return kill(pid, 0) == 0 || errno != ESRCH;
}

static unsigned int slots_used(const struct emulator_arena *arena)
{
	unsigned int used = atomic_load(&arena->slots_used);

	return MIN(used, ARENA_SLOTS);
}

void emulator_arena_sweep(struct emulator_arena *arena, const struct thread_slot *heir)
{
	int32_t former_pid = heir ? heir->pid : 0;

	for (unsigned int i = 0; i < slots_used(arena); i++) {
		struct thread_slot *slot = &arena->slots[i];
		int32_t pid = atomic_load(&slot->pid);

		if (slot == heir || pid <= 0 || (pid != former_pid && is_alive(pid)) ||
		    !atomic_compare_exchange_strong(&slot->pid, &pid, BEING_SWEPT))
			continue;
		packet_encoder_attach(&slot->encoder, arena->packets);
		if (slot->encoder.is_enabled)
			encode_interrupt(&slot->encoder, slot->reached, slot->encoder.last_time);
		emulator_arena_release(arena, slot);
	}
}

size_t emulator_arena_live_processes(const struct emulator_arena *arena)
{
	struct map pids = {0};

	for (unsigned int i = 0; i < slots_used(arena); i++) {
		int32_t pid = atomic_load(&arena->slots[i].pid);

		if (pid > 0 && is_alive(pid))
			map_set(&pids, pid, true);
	}

	size_t count = pids.count;

	map_deinit(&pids);
	return count;
}

void emulator_arena_save(struct emulator_arena *arena, struct text *records)
{
	if (!perf_append(arena->packets, records))
		atomic_store(&arena->write_failure, errno);
}
