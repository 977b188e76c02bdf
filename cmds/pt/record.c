#include "cmds/record.h"

#include "cmds/progress.h"
#include "cmds/system.h"
#include "utils/pt/source/hw/pmu.h"
#include "utils/pt/source/session.h"
#include "utils/pt/source/source.h"

struct error *record_with_pt(const struct options *options, const struct record_settings *settings,
			     notice_fn *notice, struct record_result *result)
{
	static const enum pt_source_kind kinds[] = {
		[PT_CHOICE_NONE] = PT_SOURCE_ANY,      [PT_CHOICE_AUTO] = PT_SOURCE_ANY,
		[PT_CHOICE_HW] = PT_SOURCE_HARDWARE,   [PT_CHOICE_EMU] = PT_SOURCE_EMULATOR,
		[PT_CHOICE_STEP] = PT_SOURCE_STEPPING,
	};
	struct progress progress;
	struct pt_wishes wishes = {
		.source = kinds[options->record.pt],
		.config = options->record.pt_config,
		.is_snapshot = options->record.pt_snapshot,
		.progress = progress_update,
		.progress_context = &progress,
	};

	progress_init(&progress, "decoding");

	struct error *error = pt_record_program(settings, &wishes, notice, result);

	progress_stop(&progress);
	return error;
}

struct error *check_pt_source(const struct options *options, enum pt_choice source)
{
	return source == PT_CHOICE_HW ? pmu_check(PMU_FOLDER)
				      : emulator_check(options->record.libmcount_path);
}
