#include "cmds/system.h"

#include "cmds/destination.h"
#include "cmds/message.h"
#include "utils/analysis/colors.h"
#include "utils/kernel/counters/pmu_events.h"
#include "utils/kernel/support.h"
#include "utils/record/clock.h"

/* Destroys the error. */
static void put_line(struct output *output, const char *name, struct error *lack, const char *use)
{
	const char *color = lack ? COLOR_RED : COLOR_GREEN;

	text_printf(&output->text, "%-17s %s%-3s%s  %s\n", name, output->color ? color : "",
		    lack ? "no" : "yes", output->color ? COLOR_RESET : "",
		    lack ? lack->message : use);
	error_destroy(lack);
}

static struct error *check_pmu(void)
{
	struct pmu_events events;

	pmu_events_find(PMU_DEVICES, COUNTERS_CYCLE, &events);
	return pmu_events_try(&events);
}

static struct error *check_topdown(unsigned int level)
{
	struct pmu_events events;

	TRY(pmu_events_find_topdown(PMU_DEVICES, level, &events));
	return pmu_events_try(&events);
}

int show_system(const struct options *options)
{
	struct destination destination;
	struct output *output = &destination.output;
	struct error *error = destination_init(&destination, options);

	if (error)
		return exit_status_of(error);
	put_line(output, "TSC", cpu_clock_check(), "the hooks read the cycle counter");
	put_line(output, "Intel PT", check_pt_source(options, PT_CHOICE_HW), "record --pt=hw");
	put_line(output, "PT emulator", check_pt_source(options, PT_CHOICE_EMU), "record --pt=emu");
	put_line(output, "PMU", check_pmu(), "-T FUNC@read=pmu-cycle, pmu-cache and pmu-branch");
	put_line(output, "top-down", check_topdown(1), "record --topdown -F FUNC");
	put_line(output, "top-down level 2", check_topdown(2), "record --topdown=2 -F FUNC");
	put_line(output, "kernel tracing", kernel_check(ABILITY_SYSTEM_CALLS),
		 "record -k for system calls, and -E for tracepoints");
	put_line(output, "function_graph", kernel_check(ABILITY_FUNCTION_GRAPH),
		 "record -K 2 and deeper");
	put_line(output, "perf permissions", kernel_check(ABILITY_PERF_EVENTS),
		 "scheduling is recorded, and counters are allowed");
	return exit_status_of(destination_finish(&destination, NULL));
}
