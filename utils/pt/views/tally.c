#include "utils/pt/views/tally.h"

#define UNWANTED UINT32_MAX

struct block_tally {
	const struct block *block;
	uint32_t function; /* in the tallies */
	uint64_t taken;
	uint64_t runs[]; /* by the number of its instructions that ran, less one */
};

struct counter {
	const struct pt_request *request;
	const char *name;
	tally_vector *tallies;
	VECTOR(uint32_t) places; /* by function number: 0, UNWANTED or an index plus one */
	VECTOR(struct block_tally *) blocks; /* by block number */
};

static uint32_t judge(struct counter *counter, const struct code_function *function)
{
	AUTO_FREE char *name = playback_name(counter->request, function->symbol);

	if (strcmp(name, counter->name) != 0)
		return UNWANTED;
	vector_push(counter->tallies, ((struct function_tally){.function = function}));
	return counter->tallies->count;
}

static struct function_tally *tally_of(struct counter *counter,
				       const struct code_function *function)
{
	vector_extend_to(&counter->places, (size_t)function->number + 1);

	uint32_t *place = &counter->places.items[function->number];

	if (UNLIKELY(!*place))
		*place = judge(counter, function);
	return *place == UNWANTED ? NULL : &counter->tallies->items[*place - 1];
}

static bool take_step(void *context, const struct sighting *seen)
{
	struct counter *counter = context;
	const struct step *step = seen->step;
	struct function_tally *function =
		step->kind == STEP_RUN ? tally_of(counter, seen->function) : NULL;

	if (!function)
		return true;

	const struct block *block = step->block;

	vector_extend_to(&counter->blocks, (size_t)block->number + 1);

	struct block_tally **tally = &counter->blocks.items[block->number];

	if (!*tally) {
		*tally = xcalloc(1, sizeof(**tally) + block->count * sizeof(uint64_t));
		(*tally)->block = block;
		(*tally)->function = function - counter->tallies->items;
	}
	(*tally)->runs[step->count - 1]++;
	(*tally)->taken += step_branch(step) && step->value != instruction_end(&block->last);
	return true;
}

static void take_event(void *context, const struct event *event,
		       const struct code_function *function)
{
	bool is_call = event->kind == EVENT_ENTRY && !(event->flags & EVENT_INHERITED);
	struct function_tally *tally = is_call ? tally_of(context, function) : NULL;

	if (tally)
		tally->calls++;
}

static void add_block(struct function_tally *function, const struct block_tally *tally)
{
	const struct block *block = tally->block;
	size_t offset = instruction_end(&block->last) - block->address;
	uint64_t runs = 0;

	for (size_t i = block->count; i--;) {
		offset -= block->data[i];
		runs += tally->runs[i];
		*vector_add(&function->instructions) = (struct instruction_tally){
			.address = block->image_address + offset,
			.runs = runs,
			.taken = i + 1 == block->count ? tally->taken : 0,
			.bytes = block_bytes(block) + offset,
			.size = block->data[i],
		};
	}
}

static int compare_instructions(const void *left, const void *right)
{
	const struct instruction_tally *a = left;
	const struct instruction_tally *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(b->runs, a->runs);
}

/* Blocks overlap, and each process has its own. */
static void merge_instructions(struct function_tally *function)
{
	struct instruction_tally *all = function->instructions.items;
	size_t count = function->instructions.count;

	if (!count)
		return;
	qsort(all, count, sizeof(*all), compare_instructions);
	function->instructions.count = 1;
	for (size_t i = 1; i < count; i++) {
		struct instruction_tally *last = vector_last(&function->instructions);

		if (all[i].address == last->address) {
			last->runs += all[i].runs;
			last->taken += all[i].taken;
		} else {
			all[function->instructions.count++] = all[i];
		}
	}
}

struct error *tallies_init(tally_vector *tallies, struct pt_decoder *decoder,
			   const struct pt_request *request, const char *name)
{
	struct counter counter = {.request = request, .name = name, .tallies = tallies};
	struct error *error = playback_run(
		decoder, request, &(struct playback_visitor){&counter, take_step, take_event});

	vector_for_each(block, &counter.blocks) {
		if (*block)
			add_block(&tallies->items[(*block)->function], *block);
		free(*block);
	}
	vector_for_each(function, tallies)
		merge_instructions(function);
	vector_deinit(&counter.blocks);
	vector_deinit(&counter.places);
	return error;
}

void tallies_deinit(tally_vector *tallies)
{
	vector_for_each(function, tallies)
		vector_deinit(&function->instructions);
	vector_deinit(tallies);
}
