#include "utils/record/clock.h"

#include "arch/x86_64/ticks.h"
#include "utils/base/small_file.h"
#include "utils/base/units.h"

#define CURRENT_CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"
#define READINGS 4
#define SHORTEST_BASELINE (100 * NS_PER_US)
#define LONGEST_BASELINE NS_PER_S

bool cpu_clock_is_trusted(void)
{
	AUTO_FREE char *source = read_small_file(CURRENT_CLOCK_SOURCE);

	return source && strcmp(source, CPU_CLOCK_SOURCE "\n") == 0;
}

struct error *cpu_clock_check(void)
{
	AUTO_FREE char *source = read_small_file(CURRENT_CLOCK_SOURCE);

	if (cpu_clock_is_trusted())
		return NULL;
	if (!source)
		return error_create(ERROR_UNSUPPORTED,
				    "the kernel's clock source is not known, so the hooks call the "
				    "slower clock_gettime; mount /sys");
	return error_create(
		ERROR_UNSUPPORTED,
		"the kernel's clock source is %.*s, so the hooks call the slower "
		"clock_gettime; if it is stable, boot with clocksource=" CPU_CLOCK_SOURCE,
		(int)strcspn(source, "\n"), source);
}

/* Keeps the reading that was disturbed least. */
static void set_anchor(struct tick_clock *clock)
{
	uint64_t narrowest = UINT64_MAX;

	for (int i = 0; i < READINGS; i++) {
		uint64_t before = cpu_ticks();
		uint64_t ns = monotonic_ns();
		uint64_t width = cpu_ticks() - before;

		if (width < narrowest) {
			narrowest = width;
			clock->anchor_ticks = before + width / 2;
			clock->anchor_ns = ns;
		}
	}
}

void tick_clock_init(struct tick_clock *clock, bool counts_cycles)
{
	*clock = (struct tick_clock){.counts_cycles = counts_cycles, .start_ns = monotonic_ns()};
	if (counts_cycles)
		set_anchor(clock);
	else
		clock->scale = UINT64_C(1) << CLOCK_SCALE_BITS;
}

static void calibrate(struct tick_clock *clock)
{
	struct tick_clock old = *clock;

	set_anchor(clock);

	unsigned __int128 ns = clock->anchor_ns - old.anchor_ns;
	uint64_t scale = (ns << CLOCK_SCALE_BITS) / MAX(clock->anchor_ticks - old.anchor_ticks, 1);

	/* One clock may have stood still or jumped, as when the machine is suspended. */
	if (!old.scale || (scale > old.scale * 0.99 && scale < old.scale * 1.01))
		clock->scale = scale;
}

uint64_t tick_clock_update(struct tick_clock *clock)
{
	uint64_t now = monotonic_ns();

	if (!clock->counts_cycles)
		return now;
	while (!clock->scale && now < clock->anchor_ns + SHORTEST_BASELINE)
		now = monotonic_ns();
	/* Each baseline is as long as all before it, so the slope gets better quickly. */
	if (now - clock->anchor_ns >= MIN(clock->anchor_ns - clock->start_ns, LONGEST_BASELINE) ||
	    !clock->scale)
		calibrate(clock);
	return now;
}

uint64_t tick_clock_ticks(const struct tick_clock *clock)
{
	return clock->counts_cycles ? cpu_ticks() : monotonic_ns();
}

uint64_t tick_clock_time(const struct tick_clock *clock, uint64_t ticks)
{
	uint64_t now = tick_clock_ticks(clock);
	__int128 distance = (__int128)MIN(ticks, now) - clock->anchor_ticks;
	__int128 time = clock->anchor_ns + (distance * clock->scale >> CLOCK_SCALE_BITS);

	return MAX(time, clock->start_ns);
}

uint64_t tick_clock_duration(const struct tick_clock *clock, uint64_t ticks)
{
	unsigned __int128 ns = (unsigned __int128)ticks * clock->scale >> CLOCK_SCALE_BITS;
	uint64_t age = monotonic_ns() - clock->start_ns;

	return MIN(ns, age);
}
