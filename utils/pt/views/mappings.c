#include <inttypes.h>

#include "utils/base/escape.h"
#include "utils/pt/views/listing.h"

static void put_space(const struct pt_decoder *decoder, uint32_t space, int32_t pid,
		      const char *name, struct output *output)
{
	struct text *out = &output->text;

	vector_for_each(mapping, &decoder->recording.spaces.items[space].mappings) {
		const struct code_image *image = &decoder->images.images.items[mapping->file];
		const char *build_id = image->file->build_id ?: image->build_id;
		size_t column;

		text_printf(out, "%9" PRId32 "  ", pid);
		column = out->length;
		text_escape_string(out, name);
		text_repeat(out, ' ', 15 - MIN(out->length - column, 15));
		text_printf(out, "  %16" PRIx64 "  %16" PRIx64 "  %8" PRIx64 "  ", mapping->start,
			    mapping->end, mapping->file_offset);
		text_escape_string(out, image->file->path);
		if (build_id && *build_id) {
			text_puts(out, "  build id ");
			text_escape_string(out, build_id);
		}
		text_puts(out, image->problem ? "  (missing)\n" : "\n");
		output_pump(output);
	}
}

struct error *mappings_print(const struct pt_request *request, struct output *output)
{
	AUTO_DECODER struct pt_decoder decoder = {0};

	TRY(pt_decoder_init_from_trace(&decoder, request->reader, request->user));

	AUTO_FREE bool *is_listed = xcalloc(decoder.recording.spaces.count, sizeof(bool));

	text_printf(&output->text, "# %7s  %-15s  %16s  %16s  %8s  FILE\n", "PID", "TASK", "START",
		    "END", "OFFSET");
	put_space(&decoder, KERNEL_SPACE, -1, "[kernel]", output);
	vector_for_each(thread, &decoder.recording.threads) {
		if (!is_listed[thread->space])
			put_space(&decoder, thread->space, thread->pid, thread->name, output);
		is_listed[thread->space] = true;
	}
	return NULL;
}
