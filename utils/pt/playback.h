/* Decodes a trace's packets again, and gives what ran in the calls that the filters keep. */
#pragma once

#include "utils/base/output.h"
#include "utils/pt/decoder.h"

/* What every view of the packets is asked with. */
struct pt_request {
	const struct reader *reader;
	const struct filter_options *filter;
	enum demangle_style demangle;
	const char *user; /* names the view in errors */
};

/* Threads are numbered as in the recording. */
struct playback_visitor {
	void *context;
	/* Returning false ends the playback, without an error. */
	bool (*step)(void *context, const struct sighting *seen);
	/* Optional. It gets the entries, exits and marks that are kept; a mark has no function. */
	void (*event)(void *context, const struct event *event,
		      const struct code_function *function);
};

/* Refuses the filters that judge a call only after its instructions have run. */
MUST_CHECK struct error *playback_open(struct pt_decoder *decoder,
				       const struct pt_request *request);
MUST_CHECK struct error *playback_run(struct pt_decoder *decoder, const struct pt_request *request,
				      const struct playback_visitor *visitor);

/* Demangled and safe to show. The caller frees it. */
char *playback_name(const struct pt_request *request, const char *symbol);
