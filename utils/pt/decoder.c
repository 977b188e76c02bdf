#include "utils/pt/decoder.h"

#include "utils/analysis/functions.h"
#include "utils/pt/import.h"

struct error *pt_decoder_init(struct pt_decoder *decoder, int fd, const struct image_search *search)
{
	TRY(recording_init(&decoder->recording, fd));
	image_set_init(&decoder->images, &decoder->recording, search);
	decoder->flow.walk.recording = &decoder->recording;
	decoder->flow.walk.blocks = block_store_create(&decoder->recording, &decoder->images);
	return NULL;
}

static struct error *read_side_files(struct pt_decoder *decoder, const struct trace *trace)
{
	AUTO_CLOSE int code = -1;

	TRY(trace_open_side_file(trace, PT_CODE_FILE, &code));
	TRY(error_wrap(pt_decoder_init(decoder, decoder->own_fd, &(struct image_search){0}),
		       "cannot read its packets"));
	return image_set_load(&decoder->images, code);
}

struct error *pt_decoder_init_from_trace(struct pt_decoder *decoder, const struct reader *reader,
					 const char *user)
{
	const struct trace *trace = reader->trace;

	TRY(require_weights(trace, user));
	decoder->flow.progress = reader->progress;
	decoder->flow.progress_context = reader->progress_context;
	TRY(trace_open_side_file(trace, PT_PACKETS_FILE, &decoder->own_fd));
	return error_wrap(read_side_files(decoder, trace), "%s", trace->directory);
}

void pt_decoder_deinit(struct pt_decoder *decoder)
{
	block_store_destroy(decoder->flow.walk.blocks);
	image_set_deinit(&decoder->images);
	recording_deinit(&decoder->recording);
	if (decoder->own_fd > 0)
		close(decoder->own_fd);
}

struct trace_function code_function_describe(const struct code_function *function)
{
	return (struct trace_function){
		.symbol = function->symbol,
		.offset = function->address,
		.size = function->size,
		.is_library_call = !function->image->is_program && !function->image->is_anonymous,
		.file = function->source.file ?: "",
		.line = function->source.line,
	};
}
