#include "libmcount/ring.h"

#include <assert.h>
#include <sys/mman.h>

#include "libmcount/layout.h"
#include "libmcount/session.h"
#include "utils/base/macros.h"

/* Far from every clock value and every address. */
#define NO_BASE (UINT64_C(1) << 62)
/* A wait, two bases and the call. */
#define LONGEST_CALL_RECORD 4

static_assert(offsetof(struct writer, fast_generation) == WRITER_FAST_GENERATION &&
		      offsetof(struct writer, head) == WRITER_HEAD &&
		      offsetof(struct writer, tail) == WRITER_TAIL &&
		      offsetof(struct writer, size) == WRITER_SIZE &&
		      offsetof(struct writer, mask) == WRITER_MASK &&
		      offsetof(struct writer, words) == WRITER_WORDS &&
		      offsetof(struct writer, clock_base) == WRITER_CLOCK_BASE &&
		      offsetof(struct writer, slot_base) == WRITER_SLOT_BASE &&
		      offsetof(struct writer, skips_clock) == WRITER_SKIPS_CLOCK,
	      "layout.h describes struct writer");

/* The first rings are the large ones, and their memory is likely to be in use already. */
static struct ring *take_free_ring(void)
{
	for (uint32_t i = 0; i < settings.ring_count; i++) {
		struct ring *ring = &session->rings[i];

		if (LOAD(ring->state) != RING_FREE ||
		    !REPLACE(ring->state, RING_FREE, RING_CLAIMED))
			continue;
		raise_to(&session->rings_used, i + 1);
		return ring;
	}
	return NULL;
}

static void await_sweep(void)
{
	uint32_t wanted = ADD(session->sweeps_wanted, 1);

	wake_recorder();
	for (;;) {
		uint32_t done = LOAD(session->sweeps_done);

		if ((int32_t)(done - wanted) >= 0 || !await_recorder(&session->sweeps_done, done))
			return;
	}
}

void writer_use_words(struct writer *writer, uint64_t *words, uint64_t size, uint64_t position)
{
	writer->size = size;
	writer->mask = size - 1;
	writer->words = words;
	writer->tail = position;
	writer->head = position;
	writer->clock_base = NO_BASE;
	writer->slot_base = NO_BASE;
	writer->skips_clock = settings.counts_only;
}

bool writer_claim_ring(struct writer *writer)
{
	struct ring *ring = take_free_ring();

	if (!ring) {
		await_sweep();
		ring = take_free_ring();
	}
	writer->ring = NULL;
	if (!ring)
		return false;

	uint64_t index = ring - session->rings;
	uint64_t size = ring_size(&settings, index);

	writer_use_words(writer, (uint64_t *)((char *)session + ring_offset(&settings, index)),
			 size, MAX(LOAD(ring->tail), size));
	if (SYSCALL(mprotect, writer->words, size * bytes_for_each_word(&settings),
		    PROT_READ | PROT_WRITE)) {
		STORE(ring->state, RING_FREE);
		return false;
	}
	writer->ring = ring;
	return true;
}

/* The caller's position may be behind the tail, if a handler has written since it was taken. */
static bool has_room(const struct writer *writer, uint64_t end)
{
	return (int64_t)(end - writer->tail) <= (int64_t)writer->size;
}

static bool has_room_now(struct writer *writer, uint64_t end)
{
	uint64_t known = LOAD(writer->tail);

	/* It must never go back behind what a handler has seen meanwhile. */
	replace_in_thread(&writer->tail, known, MAX(LOAD(writer->ring->tail), known));
	return has_room(writer, end);
}

struct run run_begin(struct writer *writer)
{
	uint64_t position = writer->head;

	for (;; position++) {
		position = MAX(position, writer->tail);
		if (!is_written(writer, position, LOAD(writer->words[position & writer->mask])))
			return (struct run){writer, position, false};
	}
}

static inline void write_word(struct run *run, uint64_t word)
{
	if (!run->is_broken && writer_put(run->writer, run->position, word))
		run->writer->head = ++run->position;
	else
		run->is_broken = true;
}

static bool await_room(struct writer *writer, uint64_t end)
{
	struct ring *ring = writer->ring;

	for (;;) {
		uint32_t progress = LOAD(ring->progress);

		EXCHANGE(ring->is_waiting, true);
		if (has_room_now(writer, end))
			return true;
		wake_recorder();
		if (!await_recorder(&ring->progress, progress))
			return false;
	}
}

static NOT_INLINED void make_room(struct run *run)
{
	uint64_t end = run->position + LONGEST_CALL_RECORD;

	if (has_room_now(run->writer, end))
		return;

	uint64_t start = read_clock();

	if (await_room(run->writer, end))
		write_word(run, word_of_value(WORD_NOTE, NOTE_WAIT, read_clock() - start));
	else
		run->is_broken = true;
}

static void need_room(struct run *run)
{
	if (UNLIKELY(!has_room(run->writer, run->position + LONGEST_CALL_RECORD)) &&
	    !run->is_broken)
		make_room(run);
}

void run_append(struct run *run, uint64_t word)
{
	need_room(run);
	write_word(run, word);
}

void run_append_all(struct run *run, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		need_room(run);
		write_word(run, words[i]);
	}
}

/*
 * The base in the ring and the one in the writer cannot change at once. Meanwhile the writer's is
 * no base at all, so a handler sets its own, and then that one stays.
 */
static void set_base(struct run *run, uint64_t *base, unsigned int kind, uint64_t value)
{
	uint64_t changing = NO_BASE + run->position;

	STORE(*base, changing);
	write_word(run, word_of_base(kind, value));
	if (!run->is_broken)
		replace_in_thread(base, changing, value);
}

/* `margin` leaves room below the value in a new base. */
static uint64_t field_of(struct run *run, uint64_t *base, unsigned int kind, uint64_t value,
			 uint64_t margin)
{
	uint64_t offset = value - LOAD(*base);

	if (UNLIKELY(offset >= WORD_FIELD_SPAN)) {
		uint64_t wanted = (value - MIN(value, margin)) >> WORD_UNIT_SHIFT
									  << WORD_UNIT_SHIFT;

		set_base(run, base, kind, wanted);
		offset = value - wanted;
	}
	return offset >> WORD_UNIT_SHIFT;
}

void run_append_call(struct run *run, uint64_t word, uintptr_t slot)
{
	struct writer *writer = run->writer;

	need_room(run);
	word |= field_of(run, &writer->slot_base, WORD_SLOT, slot, WORD_FIELD_SPAN / 2)
		<< WORD_SLOT_SHIFT;
	if (!writer->skips_clock)
		word |= field_of(run, &writer->clock_base, WORD_CLOCK, read_clock(), 0) << 1;
	write_word(run, word);
}

void writer_note(struct writer *writer, unsigned int note, uint64_t value)
{
	struct run run;

	do {
		run = run_begin(writer);
		run_append(&run, word_of_value(WORD_NOTE, note, value));
	} while (run.is_broken && is_recording());
}
