/*
 * The source that has the CPU write the packets. An event that threads and children inherit can be
 * mapped only if it is tied to a CPU, so there is one for each.
 */
#include <cpuid.h>
#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "arch/x86_64/ticks.h"
#include "utils/base/monotonic.h"
#include "utils/kernel/perf.h"
#include "utils/pt/decode/kernel_image.h"
#include "utils/pt/instruction.h"
#include "utils/pt/perf/writer.h"
#include "utils/pt/source/helper.h"
#include "utils/pt/source/hw/pmu.h"
#include "utils/pt/source/hw/ring.h"

#define RECORD_RING_SIZE (256 << 10)
#define USUAL_PACKET_RING_SIZE (4 << 20)
#define SMALLEST_PACKET_RING_SIZE (128 << 10)

struct traced_cpu {
	struct cpu_ring ring;
	int packet_event;
	int sideband_event;
};

struct hardware {
	struct pmu_setup setup;
	const char *path;
	uint64_t wanted_size; /* 0 for as much as may be locked */
	VECTOR(struct traced_cpu) cpus;
	int write_failure;
};

static struct error *refusal(int failure)
{
	if (failure == EBUSY)
		return error_create(ERROR_UNSUPPORTED, "another program is using Intel PT; end it, "
						       "or use --pt=emu");
	return error_wrap(perf_refusal(failure), "cannot turn Intel PT on");
}

/* Offline CPUs are passed over. */
static struct error *open_cpu(struct hardware *hardware, pid_t pid, int number)
{
	struct traced_cpu cpu = {.ring = {.cpu = number, .pid = pid}, .sideband_event = -1};

	cpu.packet_event = perf_open(&hardware->setup.packets, pid, number, -1);
	if (cpu.packet_event < 0 && errno == ENODEV)
		return NULL;
	if (cpu.packet_event >= 0)
		cpu.sideband_event = perf_open(&hardware->setup.sideband, pid, number, -1);
	if (cpu.sideband_event < 0)
		return refusal(errno);
	vector_push(&hardware->cpus, cpu);
	return NULL;
}

static bool map_records(struct traced_cpu *cpu)
{
	uint8_t *start = mmap(NULL, CODE_PAGE_SIZE + RECORD_RING_SIZE, PROT_READ | PROT_WRITE,
			      MAP_SHARED, cpu->packet_event, 0);

	cpu->ring.control = (struct perf_event_mmap_page *)start;
	cpu->ring.records = start + CODE_PAGE_SIZE;
	return start != MAP_FAILED &&
	       ioctl(cpu->sideband_event, PERF_EVENT_IOC_SET_OUTPUT, cpu->packet_event) == 0;
}

/* All or none. A ring that its reader cannot write to is one that the kernel overwrites. */
static bool map_packets(struct hardware *hardware, uint64_t size)
{
	int access = hardware->setup.info.is_snapshot ? PROT_READ : PROT_READ | PROT_WRITE;

	vector_for_each(cpu, &hardware->cpus) {
		cpu->ring.control->aux_offset = CODE_PAGE_SIZE + RECORD_RING_SIZE;
		cpu->ring.control->aux_size = size;
		cpu->ring.packets = mmap(NULL, size, access, MAP_SHARED, cpu->packet_event,
					 (off_t)cpu->ring.control->aux_offset);
		if (cpu->ring.packets != MAP_FAILED)
			continue;
		while (cpu-- > hardware->cpus.items)
			munmap((void *)cpu->ring.packets, size);
		return false;
	}
	return true;
}

static struct error *map_rings(struct hardware *hardware)
{
	uint64_t size = hardware->wanted_size ? 2 * CODE_PAGE_SIZE : USUAL_PACKET_RING_SIZE;
	bool has_records = true;

	vector_for_each(cpu, &hardware->cpus)
		has_records = has_records && map_records(cpu);
	while (size < hardware->wanted_size)
		size *= 2;
	for (; has_records; size /= 2) {
		if (map_packets(hardware, size))
			return NULL;
		if (hardware->wanted_size || size <= SMALLEST_PACKET_RING_SIZE)
			break;
	}
	return error_from_errno("cannot lock memory for Intel PT (lower -b, or raise ulimit -l or "
				"kernel.perf_event_mlock_kb)");
}

static void save(struct hardware *hardware, struct text *records)
{
	if (records->length && !perf_append(hardware->path, records))
		hardware->write_failure = errno;
}

static uint64_t id_of(int event)
{
	uint64_t id = 0;

	ioctl(event, PERF_EVENT_IOC_ID, &id);
	return id;
}

/* The decoder needs it to know the CPU's errata. */
static void put_cpu_model(struct text *out)
{
	unsigned int signature = 0;
	unsigned int unused;

	__get_cpuid(1, &signature, &unused, &unused, &unused);

	unsigned int family = (signature >> 8 & 15) + (signature >> 20 & 255);
	unsigned int model = (signature >> 4 & 15) | (signature >> 12 & 240);
	AUTO_FREE char *id = xasprintf("GenuineIntel,%u,%u,%u", family, model, signature & 15);
	AUTO_TEXT struct text body = {0};
	uint32_t size = strlen(id) + 1;

	text_append(&body, &(uint64_t){FEATURE_CPUID}, sizeof(uint64_t));
	text_append(&body, &size, sizeof(size));
	text_append(&body, id, size);
	perf_put_record(out, TOOL_RECORD_FEATURE, body.data, body.length);
}

/* The kernel announces no mapping of its own. The trailer is that of our events, all zeros. */
static void put_kernel_mapping(struct text *out, uint64_t id)
{
	struct {
		struct mapping_record mapping;
		char path[16];
		uint64_t trailer[4];
	} body = {{-1, 0, KERNEL_START, ~KERNEL_START, KERNEL_START}, KERNEL_PATH, {[3] = id}};

	perf_put_record(out, PERF_RECORD_MMAP, &body, sizeof(body));
}

static void save_start(struct hardware *hardware)
{
	const struct pmu_setup *setup = &hardware->setup;
	AUTO_FREE uint64_t *ids = xcalloc(hardware->cpus.count, sizeof(*ids));
	AUTO_TEXT struct text sideband = {0};
	AUTO_TEXT struct text start = {0};

	text_append(&sideband, &setup->sideband, setup->sideband.size);
	vector_for_each(cpu, &hardware->cpus) {
		ids[cpu - hardware->cpus.items] = id_of(cpu->packet_event);
		text_append(&sideband, &(uint64_t){id_of(cpu->sideband_event)}, sizeof(uint64_t));
	}
	perf_put_start(&start, &setup->packets, ids, hardware->cpus.count, &setup->info);
	perf_put_record(&start, TOOL_RECORD_ATTRIBUTE, sideband.data, sideband.length);
	put_cpu_model(&start);
	if (!setup->packets.exclude_kernel)
		put_kernel_mapping(&start, ids[0]);
	save(hardware, &start);
}

static struct error *read_clock(struct hardware *hardware)
{
	const struct perf_event_mmap_page *control = hardware->cpus.items[0].ring.control;
	struct auxtrace_info *info = &hardware->setup.info;

	if (!control->cap_user_time_zero)
		return error_create(ERROR_UNSUPPORTED,
				    "the kernel does not trust this CPU's clock, without which "
				    "threads cannot be told apart; use --pt=emu");
	info->has_time_zero = true;
	info->time_zero = control->time_zero;
	info->time_mult = control->time_mult;
	info->time_shift = control->time_shift;
	return NULL;
}

static struct error *attach(void *context, pid_t program)
{
	struct hardware *hardware = context;

	for (int number = 0; number < get_nprocs_conf(); number++)
		TRY(open_cpu(hardware, program, number));
	if (!hardware->cpus.count)
		return refusal(ENODEV);
	TRY(map_rings(hardware));
	TRY(read_clock(hardware));
	save_start(hardware);
	return NULL;
}

static void drain(struct hardware *hardware, const struct traced_cpu *cpu, bool is_last)
{
	AUTO_TEXT struct text records = {0};
	bool was_full = cpu_ring_take_records(&cpu->ring, &records);

	if (!hardware->setup.info.is_snapshot)
		cpu_ring_take_packets(&cpu->ring, cpu_ticks(), &records);
	else if (is_last)
		cpu_ring_take_snapshot(&cpu->ring, cpu_ticks(), &records);
	if (was_full && !is_last)
		ioctl(cpu->packet_event, PERF_EVENT_IOC_ENABLE, 0);
	save(hardware, &records);
}

/* An event hangs up when the last task that inherited it has ended. */
static bool await_data(const struct hardware *hardware)
{
	size_t count = hardware->cpus.count;
	AUTO_FREE struct pollfd *events = xcalloc(count, sizeof(*events));

	for (size_t i = 0; i < count; i++)
		events[i] = (struct pollfd){hardware->cpus.items[i].packet_event, POLLIN, 0};
	poll(events, count, -1);
	for (size_t i = 0; i < count; i++)
		if (!(events[i].revents & POLLHUP))
			return true;
	return false;
}

static int64_t clock_offset(const struct auxtrace_info *info)
{
	unsigned __int128 scaled = (unsigned __int128)cpu_ticks() * info->time_mult;

	return (int64_t)(info->time_zero + (uint64_t)(scaled >> info->time_shift) - monotonic_ns());
}

static void run(void *context, struct helper *helper)
{
	struct hardware *hardware = context;

	while (await_data(hardware) && !helper_must_stop(helper)) {
		vector_for_each(cpu, &hardware->cpus)
			drain(hardware, cpu, false);
	}
	helper->outcome.left_running = await_data(hardware);
	vector_for_each(cpu, &hardware->cpus)
		ioctl(cpu->packet_event, PERF_EVENT_IOC_DISABLE, 0);
	vector_for_each(cpu, &hardware->cpus)
		drain(hardware, cpu, true);
	helper->outcome.write_failure = hardware->write_failure;
	helper->outcome.clock_offset = clock_offset(&hardware->setup.info);
	helper->outcome.has_kernel = !hardware->setup.packets.exclude_kernel;
}

struct error *hardware_source_create(const struct source_settings *settings,
				     struct pt_source **source)
{
	struct pmu_wishes wishes = {settings->pmu_folder, settings->config, settings->is_snapshot,
				    settings->with_hooks};
	struct hardware hardware = {
		.path = settings->packets,
		.wanted_size = settings->record->buffer_size,
	};

	TRY(pmu_setup_init(&hardware.setup, &wishes));
	if (!hardware.setup.packets.exclude_kernel)
		TRY(error_wrap(kernel_image_check(KERNEL_ROOT), "--pt-config=k"));
	return helper_source_create(&(struct helper_work){attach, run, &hardware}, source);
}
