/* The packed list of chunks gives back what it took. */
#include "tests/unit/trace_checks.h"
#include "utils/trace/chunk_list.h"

/* Enough to overflow the shelf's memory. */
#define CHUNKS 3000

static void assert_same_chunk(struct trace_chunk chunk, const struct trace_chunk *wanted)
{
	assert_memory_equal(&chunk, wanted,
			    offsetof(struct trace_chunk, flags) + sizeof(chunk.flags));
}

/* Each field is either as in the chunk before, or anything at all. */
static void scramble(struct trace_chunk *chunk, unsigned int *seed)
{
	uint8_t *bytes = (uint8_t *)chunk;

	for (int changes = rand_r(seed) % 8; changes; changes--)
		bytes[rand_r(seed) % sizeof(*chunk)] = rand_r(seed);
}

static void check_any_chunks(struct shelf *shelf)
{
	AUTO_FREE struct trace_chunk *chunks = xcalloc(CHUNKS, sizeof(*chunks));
	struct chunk_list list = {.shelf = shelf};
	unsigned int seed = 1;

	for (size_t i = 0; i < CHUNKS; i++) {
		chunks[i] = chunks[i ? i - 1 : 0];
		scramble(&chunks[i], &seed);
		chunk_list_add(&list, &chunks[i]);
	}
	for (size_t first = 0; first < CHUNKS; first++) {
		size_t end = MIN(first + CHUNKS_IN_A_GROUP + 1, CHUNKS);
		size_t next = first;

		assert_same_chunk(chunk_list_at(&list, first), &chunks[first]);
		for_each_chunk(at, &list, first, end)
			assert_same_chunk(at->chunk, &chunks[next++]);
		assert_int_equal(next, end);
	}
	assert_same_chunk(chunk_list_at(&list, CHUNKS), &(struct trace_chunk){0});
	chunk_list_deinit(&list);
}

static void any_chunks_come_back(void **state)
{
	struct shelf shelf = {0};

	(void)state;
	check_any_chunks(&shelf);
	assert_in_range(shelf.memory.length, 1, 20 << 10);
	shelf_deinit(&shelf);
}

static void so_they_do_without_a_temporary_file(void **state)
{
	struct shelf shelf = {0};

	(void)state;
	setenv("TMPDIR", "/dev/null", true);
	check_any_chunks(&shelf);
	assert_int_equal(shelf.file_size, 0);
	shelf_deinit(&shelf);
}

static void a_usual_chunk_takes_ten_bytes(void **state)
{
	struct trace_chunk chunk = {.file_size = 15000, .event_count = 65536, .clock_step = 10};
	struct shelf shelf = {0};
	struct chunk_list list = {.shelf = &shelf};

	(void)state;
	for (; chunk.sequence < CHUNKS; chunk.sequence++) {
		chunk.start_time = chunk.end_time + 20;
		chunk.end_time += 800000;
		chunk.file_offset += chunk.file_size + 50;
		chunk_list_add(&list, &chunk);
		chunk.earlier_events += chunk.event_count;
	}
	assert_in_range(shelf.memory.length + shelf.file_size, CHUNKS, 10 * CHUNKS);
	chunk_list_deinit(&list);
	shelf_deinit(&shelf);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_chunks_come_back),
		cmocka_unit_test(a_usual_chunk_takes_ten_bytes),
		cmocka_unit_test(so_they_do_without_a_temporary_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
