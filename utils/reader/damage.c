#include "utils/reader/reader.h"
#include "utils/trace/plain_run.h"

static bool ignore_batch(void *context, const struct batch *batch)
{
	(void)context;
	(void)batch;
	return true;
}

static inline void ignore_event(void *context, const struct event *event)
{
	(void)context;
	(void)event;
}

static size_t ignore_run(void *context, uint32_t stream, struct decoder *decoder, size_t most)
{
	(void)stream;
	return plain_run(decoder, most, ignore_event, context);
}

struct error *reader_find_damage(const struct reader *reader)
{
	struct reader unfiltered = *reader;
	void *no_contexts[READER_MAX_PARTS] = {0};

	unfiltered.filter = NULL;
	unfiltered.compensates = false;
	unfiltered.shortcut = ignore_run;
	return reader_in_parts(&unfiltered, ignore_batch, no_contexts,
			       reader_part_count(&unfiltered));
}
