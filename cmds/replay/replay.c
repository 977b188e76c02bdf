#include "cmds/command.h"
#include "cmds/format.h"
#include "cmds/message.h"
#include "cmds/replay/flat.h"
#include "cmds/replay/listing.h"
#include "utils/analysis/fold.h"

/* Events become lines, which go to the listing, through the folder if there is one. */
struct replay {
	struct line_maker maker;
	struct folder *folder;
	struct output *output;
};

static void release_held_lines(struct replay *replay)
{
	line_maker_flush(&replay->maker);
	if (replay->folder)
		folder_flush(replay->folder);
}

static bool take_batch(void *context, const struct batch *batch)
{
	struct replay *replay = context;

	if (batch->count) {
		line_maker_add(&replay->maker, batch);
		return !replay->output->failure;
	}
	release_held_lines(replay);
	return output_flush(replay->output);
}

static struct error *read_trace(const struct view *view, batch_fn *take, void *context)
{
	const struct replay_options *options = &view->options->replay;

	if (options->follow)
		return reader_follow(&view->reader, take, context);
	/* In time order, the lines of busy threads would break up each other's runs. */
	if (options->fold && !options->flat)
		return reader_by_stream(&view->reader, take, context);
	return reader_by_time(&view->reader, take, context);
}

static struct error *show_flat(struct view *view, void *context)
{
	struct flat_listing listing = {view->reader.trace, view->output, 0};

	(void)context;
	return read_trace(view, flat_listing_add, &listing);
}

static struct error *show_nested(struct view *view, void *fields)
{
	const struct options *options = view->options;
	struct listing *listing = listing_create(view, *(uint32_t *)fields);
	struct replay replay = {
		.maker = {.take = listing_add,
			  .context = listing,
			  .no_merge = options->replay.no_merge,
			  .trace = view->reader.trace},
		.output = view->output,
	};

	if (options->replay.fold) {
		replay.folder = folder_create(listing_add, listing, options->no_args);
		replay.maker.take = folder_add;
		replay.maker.context = replay.folder;
	} else if (!options->replay.no_merge) {
		replay.maker.take_run = listing_add_run;
	}
	struct error *error = read_trace(view, take_batch, &replay);

	release_held_lines(&replay);
	listing_finish(listing);
	folder_destroy(replay.folder);
	line_maker_deinit(&replay.maker);
	listing_destroy(listing);
	return error;
}

static struct error *parse_request(const struct options *options, uint32_t *fields)
{
	TRY(format_require_normal("replay", options->format));
	return fields_parse(&replay_fields, options->fields, REPLAY_DEFAULTS, fields);
}

struct error *replay_check_options(const struct options *options)
{
	uint32_t fields;

	return parse_request(options, &fields);
}

int command_replay(const struct options *options)
{
	uint32_t fields;
	struct error *error = parse_request(options, &fields);

	if (error)
		return exit_status_of(error);
	return view_run(options, options->replay.flat ? show_flat : show_nested, &fields);
}
