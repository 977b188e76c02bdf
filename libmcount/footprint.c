#include "libmcount/footprint.h"

#include "libmcount/session.h"

extern INTERNAL const char _end[];

struct footprint runtime_footprint(void)
{
	/* The mappings stay when the recorder has gone. */
	is_recording();
	if (!session)
		return (struct footprint){0};

	struct footprint footprint = {
		.spans = {{(uintptr_t)session, page_end((uintptr_t)session + settings.size)},
			  {(uintptr_t)&__ehdr_start, page_end((uintptr_t)_end)}},
	};

	for (size_t i = 0; i < FOOTPRINT_SPANS; i++)
		footprint.size += footprint.spans[i].end - footprint.spans[i].start;
	return footprint;
}
