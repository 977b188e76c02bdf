#include "utils/pt/source/hw/pmu.h"

#include <inttypes.h>

#include "utils/base/memory.h"
#include "utils/base/units.h"
#include "utils/kernel/pmu_files.h"

#define NOT_GIVEN (-1)
#define MAX_PERIOD 15
/* Timing packets come every 2^3 ticks of the crystal, and places to start decoding every 16 KB. */
#define USUAL_PERIOD 3
#define SAMPLE_TYPE                                                              \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_IDENTIFIER)

enum term {
	TERM_TSC,
	TERM_CYC,
	TERM_CYC_THRESH,
	TERM_MTC,
	TERM_MTC_PERIOD,
	TERM_PSB_PERIOD,
	TERM_NORETCOMP,
	TERM_BRANCH,
	TERM_PTW,
	TERM_FUP_ON_PTW,
	TERM_PWR_EVT,
	TERM_USER,
	TERM_KERNEL,
	TERMS,
};

static const struct term_row {
	const char *name;
	const char *capability; /* the file in caps/ that must say 1 */
	const char *values;     /* the one with a bit for each value, unless it is a switch */
} term_rows[TERMS] = {
	[TERM_TSC] = {"tsc", NULL, NULL},
	[TERM_CYC] = {"cyc", "psb_cyc", NULL},
	[TERM_CYC_THRESH] = {"cyc_thresh", "psb_cyc", "cycle_thresholds"},
	[TERM_MTC] = {"mtc", "mtc", NULL},
	[TERM_MTC_PERIOD] = {"mtc_period", "mtc", "mtc_periods"},
	[TERM_PSB_PERIOD] = {"psb_period", "psb_cyc", "psb_periods"},
	[TERM_NORETCOMP] = {"noretcomp", NULL, NULL},
	[TERM_BRANCH] = {"branch", NULL, NULL},
	[TERM_PTW] = {"ptw", "ptwrite", NULL},
	[TERM_FUP_ON_PTW] = {"fup_on_ptw", "ptwrite", NULL},
	[TERM_PWR_EVT] = {"pwr_evt", "power_event_trace", NULL},
	[TERM_USER] = {"u", NULL, NULL},
	[TERM_KERNEL] = {"k", NULL, NULL},
};

static uint64_t capability(const char *folder, const char *name)
{
	AUTO_FREE char *text = pmu_read(folder, "caps/", name);

	return strtoull(text ?: "", NULL, 16);
}

/* `5` or `100:2`. What is missing is 0. */
static uint64_t read_ratio(const char *folder, const char *name, uint64_t *denominator)
{
	AUTO_FREE char *text = pmu_read(folder, "", name);
	char *rest;
	uint64_t numerator = strtoull(text ?: "", &rest, 10);

	if (denominator)
		*denominator = *rest == ':' ? strtoull(rest + 1, NULL, 10) : 0;
	return numerator;
}

struct error *pmu_check(const char *folder)
{
	if (read_ratio(folder, "type", NULL))
		return NULL;
	return error_create(
		ERROR_UNSUPPORTED,
		"this machine has no Intel PT (there is no %s); use --pt=emu or --pt=step", folder);
}

static struct error *unknown_term(const char *name)
{
	AUTO_TEXT struct text names = {0};

	for (size_t term = 0; term < TERMS; term++)
		text_printf(&names, "%s%s%s", term ? ", " : "", term_rows[term].name,
			    term_rows[term].values ? "=N" : "");
	return error_create(ERROR_USAGE, "'%s' is not offered; choose from: %s", name,
			    text_string(&names));
}

static struct error *parse_term(char *text, int64_t *values)
{
	const char *name = strsep(&text, "=");

	for (size_t term = 0; term < TERMS; term++) {
		const struct term_row *row = &term_rows[term];

		if (strcmp(name, row->name) != 0)
			continue;
		if (!text && row->values)
			return error_create(ERROR_USAGE, "%s needs a value; write %s=N", name,
					    name);
		return error_wrap(
			parse_integer(text ?: "1", 0, row->values ? MAX_PERIOD : 1, &values[term]),
			"%s", name);
	}
	return unknown_term(name);
}

static struct error *parse_config(const char *config, int64_t *values)
{
	AUTO_FREE char *copy = config ? xstrdup(config) : NULL;

	for (size_t term = 0; term < TERMS; term++)
		values[term] = NOT_GIVEN;
	for (char *rest = copy; rest;)
		TRY(parse_term(strsep(&rest, ","), values));
	return NULL;
}

static void suggest(int64_t *value, int64_t usual)
{
	if (*value == NOT_GIVEN)
		*value = usual;
}

/* The usual one, or else the nearest below it, or else the shortest. */
static int64_t usual_period(const char *folder, enum term term)
{
	uint64_t offered = capability(folder, term_rows[term].values);
	uint64_t short_enough = offered & ((2 << USUAL_PERIOD) - 1);

	if (short_enough)
		return 63 - __builtin_clzll(short_enough);
	return offered ? __builtin_ctzll(offered) : 0;
}

static void add_defaults(const struct pmu_wishes *wishes, int64_t *values)
{
	const char *folder = wishes->folder;

	suggest(&values[TERM_TSC], 1);
	suggest(&values[TERM_BRANCH], 1);
	suggest(&values[TERM_USER], values[TERM_KERNEL] != 1);
	suggest(&values[TERM_NORETCOMP], wishes->with_hooks);
	suggest(&values[TERM_CYC], values[TERM_CYC_THRESH] > 0);
	suggest(&values[TERM_PTW], values[TERM_FUP_ON_PTW] == 1);
	suggest(&values[TERM_MTC], capability(folder, "mtc") != 0);
	if (values[TERM_MTC])
		suggest(&values[TERM_MTC_PERIOD], usual_period(folder, TERM_MTC_PERIOD));
	if (capability(folder, "psb_cyc"))
		suggest(&values[TERM_PSB_PERIOD], usual_period(folder, TERM_PSB_PERIOD));
}

static struct error *check_combination(const struct pmu_wishes *wishes, const int64_t *values)
{
	const char *problem = NULL;

	if (!values[TERM_TSC])
		problem = "tsc=0 leaves no way to tell a CPU's threads apart; leave it out";
	else if (!values[TERM_USER] && values[TERM_KERNEL] != 1)
		problem = "u=0 leaves nothing to trace; add k";
	else if (values[TERM_FUP_ON_PTW] == 1 && !values[TERM_PTW])
		problem = "fup_on_ptw needs ptw; leave ptw=0 out";
	else if (wishes->with_hooks && !values[TERM_NORETCOMP])
		problem = "libmcount's returns cannot be compressed; leave noretcomp=0 out";
	return problem ? error_create(ERROR_USAGE, "%s", problem) : NULL;
}

static struct error *check_value(const char *folder, const struct term_row *row, int64_t value)
{
	AUTO_TEXT struct text choices = {0};

	if (row->capability && !capability(folder, row->capability) && value)
		return error_create(ERROR_UNSUPPORTED,
				    "this CPU cannot do %s (caps/%s is 0); leave it out", row->name,
				    row->capability);

	uint64_t offered = row->values ? capability(folder, row->values) : 0;

	if (!row->values || offered >> value & 1 || (!offered && !value))
		return NULL;
	for (int choice = 0; choice <= MAX_PERIOD; choice++)
		if (offered >> choice & 1)
			text_printf(&choices, "%s%d", choices.length ? ", " : "", choice);
	return error_create(ERROR_UNSUPPORTED, "this CPU cannot do %s=%" PRId64 "; choose from: %s",
			    row->name, value, choices.length ? text_string(&choices) : "0");
}

/* Without its `pt` bit, the driver ignores `branch` and traces branches. */
static struct error *make_config(const char *folder, const int64_t *values, __u64 *config)
{
	*config = pmu_term_mask(folder, "pt");
	for (size_t term = 0; term < TERM_USER; term++) {
		const struct term_row *row = &term_rows[term];
		uint64_t mask = pmu_term_mask(folder, row->name);
		int64_t without_mask = term == TERM_BRANCH;

		if (values[term] == NOT_GIVEN)
			continue;
		TRY(check_value(folder, row, values[term]));
		if (mask)
			*config |= (uint64_t)values[term] << __builtin_ctzll(mask) & mask;
		else if (values[term] != without_mask)
			return error_create(ERROR_UNSUPPORTED,
					    "this kernel does not know %s; leave it out",
					    row->name);
	}
	return NULL;
}

static void describe(const struct pmu_wishes *wishes, struct auxtrace_info *info)
{
	const char *folder = wishes->folder;

	*info = (struct auxtrace_info){
		.type = AUXTRACE_INTEL_PT,
		.pmu_type = read_ratio(folder, "type", NULL),
		.tsc_mask = pmu_term_mask(folder, "tsc"),
		.noretcomp_mask = pmu_term_mask(folder, "noretcomp"),
		.switch_source = SWITCH_SOURCE_TASK_RECORDS,
		.is_snapshot = wishes->is_snapshot,
		.is_per_cpu = true,
		.mtc_mask = pmu_term_mask(folder, "mtc"),
		.mtc_period_mask = pmu_term_mask(folder, "mtc_period"),
		.cyc_mask = pmu_term_mask(folder, "cyc"),
		.nominal_ratio = read_ratio(folder, "max_nonturbo_ratio", NULL),
	};
	info->tsc_ctc_numerator = read_ratio(folder, "tsc_art_ratio", &info->tsc_ctc_denominator);
}

static struct perf_event_attr event_of(uint32_t type)
{
	return (struct perf_event_attr){
		.type = type,
		.size = PERF_ATTR_SIZE_VER5,
		.sample_period = 1,
		.sample_type = SAMPLE_TYPE,
		.read_format = PERF_FORMAT_ID,
		.disabled = 1,
		.enable_on_exec = 1,
		.inherit = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.sample_id_all = 1,
	};
}

static void make_sideband(struct perf_event_attr *sideband)
{
	*sideband = event_of(PERF_TYPE_SOFTWARE);
	sideband->config = PERF_COUNT_SW_DUMMY;
	sideband->mmap = 1;
	sideband->mmap2 = 1;
	sideband->comm = 1;
	sideband->comm_exec = 1;
	sideband->task = 1;
	sideband->context_switch = 1;
}

struct error *pmu_setup_init(struct pmu_setup *setup, const struct pmu_wishes *wishes)
{
	int64_t values[TERMS];

	TRY(error_wrap(parse_config(wishes->config, values), "--pt-config"));
	TRY(pmu_check(wishes->folder));
	add_defaults(wishes, values);
	describe(wishes, &setup->info);
	make_sideband(&setup->sideband);
	setup->packets = event_of(setup->info.pmu_type);
	setup->packets.exclude_user = !values[TERM_USER];
	setup->packets.exclude_kernel = values[TERM_KERNEL] != 1;
	return error_wrap(check_combination(wishes, values)
				  ?: make_config(wishes->folder, values, &setup->packets.config),
			  "--pt-config");
}
