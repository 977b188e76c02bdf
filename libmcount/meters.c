#include "libmcount/meters.h"

#include <errno.h>

#include "libmcount/session.h"
#include "libmcount/task.h"

#define MAX_METERS 4096
#define CHANGING_HANDS (-1)

static struct meter *meters;
static uint32_t meters_used; /* those from here on have never been claimed */
static __thread struct meter *last_meter;

void meter_release(struct meter *meter, enum counter_source source)
{
	for (size_t i = 0; i < MAX_COUNTERS; i++)
		held_file_release(&meter->files[source][i]);
}

static bool has_meters(void)
{
	if (LOAD(meters))
		return true;

	struct meter *mapped = map_memory(MAX_METERS * sizeof(*meters));

	if (mapped && !REPLACE(meters, NULL, mapped))
		unmap_memory(mapped, MAX_METERS * sizeof(*meters));
	return LOAD(meters) != NULL;
}

/* Nothing tells the runtime that a thread ends, and a fork copies those of the parent. */
static void free_if_abandoned(struct meter *meter)
{
	int32_t tid = LOAD(meter->tid);

	if (tid <= 0 ||
	    (meter->generation == current_generation() && SYSCALL(tkill, tid, 0) != -ESRCH) ||
	    !REPLACE(meter->tid, tid, CHANGING_HANDS))
		return;
	for (enum counter_source source = 0; source < COUNTER_SOURCES; source++)
		meter_release(meter, source);
	meter->serial = 0;
	STORE(meter->tid, 0);
}

static struct meter *take_free_meter(void)
{
	for (uint32_t i = 0; i < MAX_METERS; i++) {
		if (!REPLACE(meters[i].tid, 0, CHANGING_HANDS))
			continue;
		raise_to(&meters_used, i + 1);
		return &meters[i];
	}
	return NULL;
}

static struct meter *claim_meter(const struct writer *writer)
{
	bool is_guest = is_guest_writer(writer);

	for (uint32_t i = 0; i < LOAD(meters_used); i++) {
		if (!is_guest || meters[i].is_guest)
			free_if_abandoned(&meters[i]);
	}

	struct meter *meter = take_free_meter();

	if (!meter)
		return NULL;
	meter->serial = writer->ring->serial;
	meter->generation = current_generation();
	meter->is_guest = is_guest;
	STORE(meter->tid, (int32_t)SYSCALL(gettid));
	return meter;
}

static struct meter *find_meter(uint32_t serial)
{
	for (uint32_t i = 0; i < LOAD(meters_used); i++) {
		if (LOAD(meters[i].tid) > 0 && meters[i].serial == serial)
			return &meters[i];
	}
	return NULL;
}

struct meter *meter_of(const struct writer *writer)
{
	uint32_t serial = writer->ring->serial;
	struct meter *meter = last_meter;

	if (meter && meter->serial == serial)
		return meter;
	if (!has_meters())
		return NULL;
	meter = find_meter(serial) ?: claim_meter(writer);
	last_meter = meter;
	return meter;
}
