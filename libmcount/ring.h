/*
 * Writes records into a thread's ring.
 *
 * Nothing is reserved ahead: a word is written by one instruction that also checks that its place
 * is still free. A signal handler that writes first only makes the interrupted code try again, and
 * one that never returns leaves nothing half done.
 */
#pragma once

#include "arch/x86_64/runtime/cpu.h"
#include "libmcount/shared.h"

struct writer {
	/* The fast paths run, with the clock or without, while one of these is the process's. */
	uint64_t timed_generation;
	uint64_t untimed_generation;
	uint64_t head;  /* never past the first free position, but it may lag */
	uint64_t tail;  /* the ring's, when it was last looked at */
	uint64_t limit; /* never past `tail + size` */
	uint64_t size;
	uint64_t mask;
	uint64_t first_word; /* `words` in units of a word, which saves the fast paths a register */
	uint64_t clock_base;
	uint64_t slot_base;
	uint64_t pending_slot; /* exits from here up take the slow path: see pending_exits.h */
	uint64_t *words;
	struct ring *ring; /* NULL if there was none to be had */
	uint64_t generation;
	uint64_t first_position;
	uint64_t touched; /* the words from there on whose pages this thread has used */
};

/* Words that must follow each other with no handler's words between them. */
struct run {
	struct writer *writer;
	uint64_t position;
	bool is_broken; /* a handler came between, or the recorder is gone */
};

static inline bool is_written(const struct writer *writer, uint64_t position, uint64_t word)
{
	return (word & 1) == lap_bit(position, writer->size);
}

/* False if a handler has taken the position, or if it is not known to have been read. */
static inline bool writer_put(struct writer *writer, uint64_t position, uint64_t word)
{
	uint64_t *place = &writer->words[position & writer->mask];
	uint64_t old = LOAD(*place);

	/* In this order: `old` says nothing about a position that the tail has passed. */
	return !is_written(writer, position, old) && position - LOAD(writer->tail) < writer->size &&
	       replace_in_thread(place, old, word | lap_bit(position, writer->size));
}

/* Takes a free ring, whose state is then RING_CLAIMED. False if there is none. */
bool writer_claim_ring(struct writer *writer);
/* Starts afresh at this position in these words. */
void writer_use_words(struct writer *writer, uint64_t *words, uint64_t size, uint64_t position);

struct run run_begin(struct writer *writer);
void run_append(struct run *run, uint64_t word);
void run_append_all(struct run *run, const uint64_t *words, size_t count);
/* Adds the slot to the word, and the present time unless it is a WORD_TAIL. */
void run_append_call(struct run *run, uint64_t word, uintptr_t slot);

void writer_note(struct writer *writer, unsigned int note, uint64_t value);
/* Tells the recorder that the time from `start` until now was ftr's, and not the program's. */
void writer_note_pause(struct writer *writer, uint64_t start);
