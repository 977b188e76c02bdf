#include "libmcount/ring.h"

#include <assert.h>
#include <sys/mman.h>

#include "libmcount/layout.h"
#include "libmcount/session.h"
#include "utils/base/macros.h"

/* Far from every clock value and every address. */
#define NO_BASE (UINT64_C(1) << 62)
/* A pause with its end, two bases and the call. */
#define LONGEST_CALL_RECORD 5
#define PAGE_WORDS (PAGE_BYTES / sizeof(uint64_t))
/* How far ahead a thread touches its ring: as far as it has written, within these bounds. */
#define FEWEST_TOUCHED_WORDS (4 * PAGE_WORDS)
#define MOST_TOUCHED_WORDS (32 * PAGE_WORDS)

static_assert(offsetof(struct writer, timed_generation) == WRITER_TIMED_GENERATION &&
		      offsetof(struct writer, untimed_generation) == WRITER_UNTIMED_GENERATION &&
		      offsetof(struct writer, head) == WRITER_HEAD &&
		      offsetof(struct writer, tail) == WRITER_TAIL &&
		      offsetof(struct writer, limit) == WRITER_LIMIT &&
		      offsetof(struct writer, size) == WRITER_SIZE &&
		      offsetof(struct writer, mask) == WRITER_MASK &&
		      offsetof(struct writer, first_word) == WRITER_FIRST_WORD &&
		      offsetof(struct writer, clock_base) == WRITER_CLOCK_BASE &&
		      offsetof(struct writer, slot_base) == WRITER_SLOT_BASE &&
		      offsetof(struct writer, pending_slot) == WRITER_PENDING_SLOT,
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
	writer->first_word = (uintptr_t)words / sizeof(*words);
	writer->tail = position;
	writer->limit = position + size;
	writer->head = position;
	writer->first_position = position;
	writer->touched = size;
	writer->clock_base = NO_BASE;
	writer->slot_base = NO_BASE;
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
	if (SYSCALL(mprotect, writer->words, size * sizeof(uint64_t), PROT_READ | PROT_WRITE)) {
		STORE(ring->state, RING_FREE);
		return false;
	}
	ring->is_pausing = false;
	writer->touched = 0;
	writer->limit = writer->head;
	writer->ring = ring;
	return true;
}

static bool has_room(const struct writer *writer, uint64_t end)
{
	return end <= writer->limit;
}

/* A position must never go back behind what a handler has seen meanwhile. */
static void advance(uint64_t *position, uint64_t wanted)
{
	for (uint64_t old; (old = LOAD(*position)) < wanted;)
		replace_in_thread(position, old, wanted);
}

static bool has_room_now(struct writer *writer, uint64_t end)
{
	uint64_t tail = MAX(LOAD(writer->ring->tail), writer->first_position);

	advance(&writer->tail, tail);
	advance(&writer->limit,
		writer->touched < writer->size
			? MIN(tail + writer->size, writer->first_position + writer->touched)
			: tail + writer->size);
	return has_room(writer, end);
}

struct run run_begin(struct writer *writer)
{
	const uint64_t head = LOAD(writer->head);

	for (uint64_t position = head;; position++) {
		position = MAX(position, writer->tail);
		if (!is_written(writer, position, LOAD(writer->words[position & writer->mask])))
			return (struct run){writer, position, false};
		/* Handlers may write faster than this can follow. */
		if (LOAD(writer->head) != head)
			return (struct run){writer, position, true};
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

/* Returns the value's offset. `margin` leaves room below it, for later values. */
static uint64_t rebase(struct run *run, uint64_t *base, unsigned int kind, uint64_t value,
		       uint64_t margin)
{
	uint64_t wanted = word_base(word_of_base(kind, value - MIN(value, margin)));

	set_base(run, base, kind, wanted);
	return value - wanted;
}

static void append_pause(struct run *run, uint64_t start)
{
	if (settings.counts_only)
		return;

	uint64_t now = read_clock();
	uint64_t end = now - rebase(run, &run->writer->clock_base, WORD_CLOCK, now, 0);

	write_word(run, word_of_value(WORD_NOTE, NOTE_PAUSE, end - MIN(start, end)));
}

/* Takes the page faults of a ring's first lap in batches, which can be timed. */
static void touch_ahead(struct writer *writer, uint64_t end)
{
	uint64_t from = writer->touched;
	uint64_t to =
		MIN(from + MIN(MAX(from, FEWEST_TOUCHED_WORDS), MOST_TOUCHED_WORDS), writer->size);

	if (from == writer->size || end <= writer->first_position + from)
		return;
	for (uint64_t word = from; word <= to; word += PAGE_WORDS)
		replace_in_thread(&writer->words[(writer->first_position + word) & writer->mask], 0,
				  0);
	advance(&writer->touched, to);
}

static NOT_INLINED void make_room(struct run *run)
{
	uint64_t end = run->position + LONGEST_CALL_RECORD;

	if (has_room_now(run->writer, end))
		return;

	uint64_t start = read_clock();
	struct ring *ring = run->writer->ring;
	bool was_pausing = ring && EXCHANGE(ring->is_pausing, true);

	touch_ahead(run->writer, end);
	if (has_room_now(run->writer, end) || await_room(run->writer, end))
		append_pause(run, start);
	else
		run->is_broken = true;
	if (ring)
		STORE(ring->is_pausing, was_pausing);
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

static uint64_t slot_offset(struct run *run, uintptr_t slot)
{
	uint64_t *base = &run->writer->slot_base;
	uint64_t offset = slot - LOAD(*base);

	if (LIKELY(offset < WORD_SLOT_SPAN))
		return offset;
	return rebase(run, base, WORD_SLOT, slot, WORD_SLOT_SPAN / 2);
}

static uint64_t clock_offset(struct run *run)
{
	uint64_t now = read_clock();
	uint64_t *base = &run->writer->clock_base;
	uint64_t offset = now - LOAD(*base);

	return LIKELY(offset < WORD_CLOCK_SPAN) ? offset : rebase(run, base, WORD_CLOCK, now, 0);
}

void run_append_call(struct run *run, uint64_t word, uintptr_t slot)
{
	need_room(run);

	uint64_t place = slot_offset(run, slot);
	uint64_t time =
		settings.counts_only || word_kind(word) == WORD_TAIL ? 0 : clock_offset(run);

	write_word(run, word | word_of_offsets(place, time));
}

static bool try_to_note(struct writer *writer, uint64_t word)
{
	struct run run = run_begin(writer);

	run_append(&run, word);
	return !run.is_broken || !is_recording();
}

void writer_note(struct writer *writer, unsigned int note, uint64_t value)
{
	uint64_t word = word_of_value(WORD_NOTE, note, value);

	if (try_to_note(writer, word))
		return;

	WITHOUT_SIGNALS;

	while (!try_to_note(writer, word))
		continue;
}

void writer_note_pause(struct writer *writer, uint64_t start)
{
	struct run run;

	do {
		run = run_begin(writer);
		need_room(&run);
		append_pause(&run, start);
	} while (run.is_broken && is_recording());
}
