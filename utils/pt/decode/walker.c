#include "utils/pt/decode/walker_state.h"

#define MAX_STEPS (1 << 18)
#define FEW_STEPS (1 << 12)
#define MAX_STRETCH 4096
#define MAX_BLOCKS_UNASKED 65536

struct walker *walker_create(const struct walk_settings *settings, const struct segment *segment)
{
	struct walker *walker = xcalloc(1, sizeof(*walker));

	walker->settings = settings;
	walker->segment = segment;
	walker->thread = NO_ID;
	walker->time = recording_code_time(settings->recording, segment->start_time);
	return walker;
}

void walker_destroy(struct walker *walker)
{
	if (!walker)
		return;
	pt_qry_free_decoder(walker->query);
	free(walker->packets);
	free(walker);
}

void walker_add(struct walker *walker, struct step step)
{
	step.time = walker->instructions;
	step.thread = walker->thread;
	*vector_add(walker->steps) = step;
}

/* Shares the time up to `end` among the steps that have none. */
static void settle_times(struct walker *walker, uint64_t end)
{
	step_vector *steps = walker->steps;
	uint64_t start = walker->instructions ? walker->time : end;
	double rate = (double)(end - start) / (double)MAX(walker->instructions, 1);

	if (!walker->settings->recording->has_time)
		start = 0;
	for (size_t i = walker->first_untimed; i < steps->count; i++)
		steps->items[i].time =
			start + (uint64_t)(rate * (double)(int64_t)steps->items[i].time);
	walker->first_untimed = steps->count;
	walker->instructions = 0;
	walker->time = end;
}

void walker_set_time(struct walker *walker, uint64_t tsc)
{
	const struct recording *recording = walker->settings->recording;
	uint64_t time = walker->time;

	if (recording->has_time && tsc) {
		time = recording_time(recording, tsc, walker->segment->reference);
		time = MIN(time, MIN(walker->segment->end_time, INT64_MAX));
	}
	walker->tsc = tsc;
	settle_times(walker, MAX(time, walker->time));
}

static inline void read_time(struct walker *walker)
{
	uint64_t tsc;

	if (pt_qry_time(walker->query, &tsc, NULL, NULL) >= 0 && UNLIKELY(tsc != walker->tsc))
		walker_set_time(walker, tsc);
}

static bool is_mapped(const struct walker *walker, uint32_t thread, uint64_t address)
{
	const struct recording *recording = walker->settings->recording;
	uint32_t space = recording->threads.items[thread].space;

	return address_space_find(&recording->spaces.items[space], address, walker->time,
				  &(struct period){0});
}

void walker_resume(struct walker *walker, uint64_t address)
{
	const struct recording *recording = walker->settings->recording;
	uint32_t thread = recording_writer(recording, walker->segment->buffer, walker->time);

	walker->address = address;
	walker->blocks_unasked = 0;
	walker->thread = thread;
	if (thread == NO_ID)
		return;

	/* With few timing packets, a program's start may seem to come before its exec. */
	uint32_t later = recording->threads.items[thread].later;

	if (address && later != NO_ID && !is_mapped(walker, thread, address) &&
	    is_mapped(walker, later, address))
		walker->thread = later;
	walker->space = recording->threads.items[walker->thread].space;
}

void walker_lose_way(struct walker *walker, enum gap_reason reason, uint64_t address)
{
	const struct step *last = walker->steps->count ? vector_last(walker->steps) : NULL;

	if (!last || last->kind != STEP_GAP || last->detail != reason ||
	    last->thread != walker->thread)
		walker_add(walker,
			   (struct step){.kind = STEP_GAP, .detail = reason, .value = address});
	walker->address = 0;
	walker->returns.depth = 0;
}

static inline const struct block *current_block(struct walker *walker)
{
	uint64_t address = walker->address;
	uint32_t space = space_holding(walker->space, address);
	const struct block *block = NULL;

	if (UNLIKELY(++walker->blocks_unasked > MAX_BLOCKS_UNASKED)) {
		walker_lose_way(walker, GAP_MISMATCH, address);
		return NULL;
	}
	if (LIKELY(walker->thread != NO_ID))
		block = block_cache_find(walker->cache, walker->settings->blocks, space, address,
					 walker->time);
	if (UNLIKELY(!block))
		walker_lose_way(walker, GAP_UNKNOWN_CODE, address);
	return block;
}

const struct block *walker_block(struct walker *walker)
{
	return current_block(walker);
}

static inline void run(struct walker *walker, const struct block *block, unsigned int count,
		       uint64_t next)
{
	walker->instructions += count;
	walker->address = next;
	*vector_add(walker->steps) = (struct step){
		.block = block,
		.value = next,
		.time = walker->instructions,
		.thread = walker->thread,
		.count = count,
	};
	if (count == block->count && instruction_is_true_call(&block->last))
		return_stack_push(&walker->returns, instruction_end(&block->last));
}

void walker_run(struct walker *walker, const struct block *block, unsigned int count, uint64_t next)
{
	run(walker, block, count, next);
}

uint64_t block_successor(const struct block *block)
{
	if (block->last.kind == BRANCH_NONE)
		return instruction_end(&block->last);
	return block->last.is_direct && block->last.kind != BRANCH_CONDITIONAL ? block->last.target
									       : 0;
}

enum approach walker_approach(struct walker *walker, uint64_t address)
{
	if (walker->address == address)
		return APPROACH_ARRIVED;

	const struct block *block = walker->address ? walker_block(walker) : NULL;

	if (!block)
		return APPROACH_BLOCKED;

	int count = block_count_before(block, address);

	if (count > 0)
		walker_run(walker, block, count, address);
	else if (block_successor(block))
		walker_run(walker, block, block->count, block_successor(block));
	else
		return APPROACH_BLOCKED;
	return APPROACH_NEARER;
}

/* Where the branch went, or 0 if the packets do not tell. */
static inline uint64_t ask_target(struct walker *walker, const struct instruction *branch)
{
	uint64_t next = 0;
	int status = -pte_bad_query;
	int is_taken = 0;

	if (branch->kind == BRANCH_CONDITIONAL) {
		status = pt_qry_cond_branch(walker->query, &is_taken);
		next = is_taken ? branch->target : instruction_end(branch);
	} else {
		if (branch->kind == BRANCH_RETURN &&
		    walker->settings->recording->compresses_returns) {
			uint64_t expected = return_stack_pop(&walker->returns);

			status = pt_qry_cond_branch(walker->query, &is_taken);
			next = is_taken ? expected : 0;
		}
		if (status == -pte_bad_query)
			status = pt_qry_indirect_branch(walker->query, &next);
	}
	if (UNLIKELY(status < 0))
		return 0;
	walker->status = status;
	walker->blocks_unasked = 0;
	return next;
}

/* Runs simple blocks for as long as the function and the time stay the same. */
static void follow_stretch(struct walker *walker, const struct block *last)
{
	struct pt_query_decoder *query = walker->query;
	const struct code_function *function = last->function;
	const uint64_t time = walker->time;
	uint64_t address = walker->address;
	uint64_t tsc = walker->tsc;
	uint32_t instructions = 0;
	uint32_t branches = 0;
	int status = 0;

	while (!status && tsc == walker->tsc && instructions < MAX_STRETCH) {
		const struct block *block = block_cache_next(
			walker->cache, walker->settings->blocks, last, address, time);
		int is_taken = 1;

		if (!block || block->function != function || !block->is_simple)
			break;
		if (block->last.kind == BRANCH_CONDITIONAL) {
			status = pt_qry_cond_branch(query, &is_taken);
			if (UNLIKELY(status < 0))
				break;
			if (UNLIKELY(pt_qry_time(query, &tsc, NULL, NULL) < 0))
				tsc = walker->tsc;
			walker->status = status;
			walker->blocks_unasked = 0;
		} else {
			walker->blocks_unasked++;
		}
		address = is_taken && block->last.is_direct ? block->last.target
							    : instruction_end(&block->last);
		instructions += block->count;
		branches += block->last.kind != BRANCH_NONE;
		last = block;
	}
	if (!instructions)
		return;
	walker->address = address;
	walker->instructions += instructions;
	*vector_add(walker->steps) = (struct step){
		.kind = STEP_STRETCH,
		.block = last,
		.stretch = {instructions, branches},
		.time = walker->instructions,
		.thread = walker->thread,
	};
	if (tsc != walker->tsc)
		walker_set_time(walker, tsc);
}

/* False if the way is lost. */
static inline bool follow_block(struct walker *walker, const struct block *block)
{
	uint64_t next = block_successor(block);

	if (next) {
		run(walker, block, block->count, next);
		return true;
	}
	next = ask_target(walker, &block->last);
	run(walker, block, block->count, next);
	read_time(walker);
	if (UNLIKELY(!next))
		walker_lose_way(walker, GAP_MISMATCH, block->last.address);
	/* A traced kernel may go back to another thread than it came from. */
	else if (UNLIKELY(instruction_is_far(&block->last)))
		walker_resume(walker, next);
	return next;
}

/* Stopping between two timing packets would change how the time is shared out. */
static inline bool is_full(const struct walker *walker)
{
	size_t count = walker->steps->count;

	return count >= MAX_STEPS ||
	       (walker->settings->in_small_portions && count >= FEW_STEPS && !walker->instructions);
}

/* The fast path: blocks, for as long as nothing but branches is in the packets. */
static void follow_branches(struct walker *walker)
{
	do {
		const struct block *block = current_block(walker);

		if (!block || !follow_block(walker, block))
			return;
		if (block->is_simple && walker->settings->with_stretches && !walker->status)
			follow_stretch(walker, block);
	} while (!walker->status && !is_full(walker) && !walker->settings->with_packets);
}

static void synchronize(struct walker *walker)
{
	uint64_t address = 0;
	uint64_t before = UINT64_MAX;
	uint64_t after = 0;

	pt_qry_get_sync_offset(walker->query, &before);
	walker->status = pt_qry_sync_forward(walker->query, &address);
	walker->has_event = false;
	walker->returns.depth = 0;
	walker->is_done = walker->status == -pte_eos ||
			  pt_qry_get_sync_offset(walker->query, &after) < 0 || after == before;
	if (walker->status < 0 || walker->is_done)
		return;
	read_time(walker);
	walker_resume(walker, walker->status & pts_ip_suppressed ? 0 : address);
}

/* Passes over packets up to the next with an address, which libipt's own decoders do not. */
static void find_way(struct walker *walker)
{
	uint64_t address = 0;
	int is_taken;

	walker->status = pt_qry_cond_branch(walker->query, &is_taken);
	if (walker->status == -pte_bad_query)
		walker->status = pt_qry_indirect_branch(walker->query, &address);
	if (walker->status < 0)
		return;
	read_time(walker);
	if (address)
		walker_resume(walker, address);
}

/* The packets are used up, but the code goes on to where the next segment starts. */
static void finish(struct walker *walker)
{
	const struct segment *segment = walker->segment;
	enum approach approach = APPROACH_ARRIVED;

	if (walker->address && segment->end_address)
		approach = walker_approach(walker, segment->end_address);
	if (approach == APPROACH_NEARER)
		return;
	if (approach == APPROACH_BLOCKED && walker->address)
		walker_lose_way(walker, GAP_MISMATCH, walker->address);
	if (walker->address && segment->end_address && segment->end_time != UINT64_MAX)
		settle_times(walker, MAX(segment->end_time, walker->time));
	walker->is_done = true;
}

static void advance(struct walker *walker)
{
	if (walker->status < 0) {
		walker_lose_way(walker, GAP_BAD_PACKET, 0);
		synchronize(walker);
	} else if (walker->has_event) {
		walker_pursue_event(walker);
	} else if (walker->status & pts_event_pending) {
		walker->status = pt_qry_event(walker->query, &walker->event, sizeof(walker->event));
		walker->has_event = true;
	} else if (walker->status & pts_eos) {
		finish(walker);
	} else if (walker->address) {
		follow_branches(walker);
	} else {
		find_way(walker);
	}
}

static void tell_packets(struct walker *walker)
{
	uint64_t read = walker->segment->size;

	if (!walker->is_done)
		pt_qry_get_offset(walker->query, &read);
	if (read <= walker->packets_told)
		return;
	walker_add(walker, (struct step){
				   .kind = STEP_PACKETS,
				   .value = walker->segment->position + walker->packets_told,
				   .other = read - walker->packets_told,
			   });
	walker->packets_told = read;
}

static void start(struct walker *walker)
{
	const struct recording *recording = walker->settings->recording;
	const struct segment *segment = walker->segment;

	walker->packets = xreallocarray(NULL, segment->size + 1, 1);
	recording_read_packets(recording, segment->buffer, segment->position, segment->size,
			       walker->packets);

	struct pt_config config = packet_config(recording, walker->packets, segment->size);

	walker_resume(walker, 0);
	if (segment->follows_loss)
		walker_lose_way(walker, GAP_LOST_DATA, 0);
	walker->query = segment->size ? pt_qry_alloc_decoder(&config) : NULL;
	if (walker->query)
		synchronize(walker);
	else
		walker->is_done = true;
}

bool walker_next(struct walker *walker, struct block_cache *cache, step_vector *steps)
{
	steps->count = 0;
	walker->steps = steps;
	walker->cache = cache;
	walker->first_untimed = 0;
	if (!walker->packets)
		start(walker);
	while (!walker->is_done && !is_full(walker)) {
		advance(walker);
		if (walker->settings->with_packets)
			tell_packets(walker);
	}
	settle_times(walker, walker->time);
	return !walker->is_done;
}
