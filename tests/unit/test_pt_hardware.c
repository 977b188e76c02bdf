/* The hardware source without the hardware: a sysfs tree in a folder, and rings filled by hand. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "tests/unit/trace_builder.h"
#include "tests/unit/workshop.h"
#include "utils/kernel/perf.h"
#include "utils/pt/import.h"
#include "utils/pt/perf/writer.h"
#include "utils/pt/source/bare_run.h"
#include "utils/pt/source/encoder.h"
#include "utils/pt/source/hw/pmu.h"
#include "utils/pt/source/hw/ring.h"
#include "utils/trace/directory.h"

#define PMU "intel_pt"
#define PMU_TYPE 9

/* A Skylake's, which has neither PTWRITE nor power events. */
static void make_pmu(void)
{
	run("mkdir -p " PMU "/format " PMU "/caps && cd " PMU " && echo %d >type && "
	    "echo 100:2 >tsc_art_ratio && echo 12 >max_nonturbo_ratio && "
	    "for term in pt=0 cyc=1 pwr_evt=4 fup_on_ptw=5 mtc=9 tsc=10 noretcomp=11 ptw=12 "
	    "branch=13 mtc_period=14-17 cyc_thresh=19-22 psb_period=24-27; do "
	    "echo config:${term#*=} >format/${term%%=*}; done && "
	    "for cap in psb_cyc=1 mtc=1 ptwrite=0 power_event_trace=0 mtc_periods=249 "
	    "cycle_thresholds=3fff psb_periods=3f; do echo ${cap#*=} >caps/${cap%%=*}; done",
	    PMU_TYPE);
}

static struct pmu_setup setup_for(const char *config, bool with_hooks)
{
	struct pmu_wishes wishes = {.folder = PMU, .config = config, .with_hooks = with_hooks};
	struct pmu_setup setup;

	assert_no_error(pmu_setup_init(&setup, &wishes));
	return setup;
}

static uint64_t config_of(const char *config)
{
	return setup_for(config, false).packets.config;
}

static void assert_refused(const char *config, const char *words)
{
	struct pmu_wishes wishes = {.folder = PMU, .config = config, .with_hooks = true};

	assert_error_says(pmu_setup_init(&(struct pmu_setup){0}, &wishes), words);
}

static void test_the_usual_event(void **state)
{
	(void)state;
	make_pmu();

	struct pmu_setup setup = setup_for(NULL, false);

	/* What perf asks of such a CPU. */
	assert_int_equal(setup.packets.config, 0x300e601);
	assert_int_equal(setup.packets.type, PMU_TYPE);
	assert_true(setup.packets.inherit && setup.packets.enable_on_exec);
	assert_true(setup.packets.exclude_kernel && !setup.packets.exclude_user);
	assert_true(setup.sideband.inherit && setup.sideband.context_switch);
	assert_int_equal(setup.info.mtc_period_mask, 0x3c000);
	assert_int_equal(setup.info.tsc_ctc_numerator, 100);
	assert_int_equal(setup.info.tsc_ctc_denominator, 2);
	assert_int_equal(setup.info.nominal_ratio, 12);
	assert_int_equal(setup_for(NULL, true).packets.config, 0x300ee01);
}

static void test_each_term_sets_its_bits(void **state)
{
	(void)state;
	make_pmu();
	run("cd " PMU "/caps && echo 1 >ptwrite && echo 1 >power_event_trace");
	assert_int_equal(config_of("mtc=0,psb_period=0"), 0x2401);
	assert_int_equal(config_of("mtc=0,psb_period=0,branch=0"), 0x401);
	assert_int_equal(config_of("tsc,cyc,mtc,mtc_period=9,psb_period=5,noretcomp"), 0x5026e03);
	assert_int_equal(config_of("ptw,fup_on_ptw,pwr_evt"), 0x300f631);
	assert_int_equal(config_of("cyc_thresh=2"), 0x310e603);
	assert_true(setup_for("k", false).packets.exclude_user);
	assert_false(setup_for("u,k", false).packets.exclude_user);
	assert_false(setup_for("u,k", false).packets.exclude_kernel);
}

static void test_what_cannot_be_done_is_refused(void **state)
{
	(void)state;
	assert_refused(NULL, "no Intel PT");
	make_pmu();
	assert_refused("ptw", "cannot do ptw");
	assert_refused("fup_on_ptw", "caps/ptwrite is 0");
	assert_refused("pwr_evt", "cannot do pwr_evt");
	assert_refused("mtc_period=4", "choose from: 0, 3, 6, 9");
	assert_refused("psb_period=16", "psb_period");
	assert_refused("psb_period", "needs a value");
	assert_refused("cyc=2", "cyc");
	assert_refused("tsc=0", "threads apart");
	assert_refused("u=0", "nothing to trace");
	assert_refused("noretcomp=0", "cannot be compressed");
	assert_refused("tsc,,cyc", "is not offered");
}

static void test_the_first_cpus_and_kernels(void **state)
{
	(void)state;
	make_pmu();
	run("cd " PMU " && rm format/pt format/branch && for cap in caps/*; do echo 0 >$cap; done");
	assert_int_equal(config_of(NULL), 0x400);
	assert_refused("cyc", "cannot do cyc");
	assert_refused("mtc", "cannot do mtc");
	assert_refused("branch=0", "does not know branch");
}

struct small_ring {
	struct perf_event_mmap_page control;
	uint8_t records[64];
	uint8_t packets[16];
	struct cpu_ring ring;
};

static void small_ring_init(struct small_ring *small, const char *packets)
{
	*small = (struct small_ring){
		.ring = {&small->control, small->records, small->packets, 3, 9}};
	small->control.data_size = sizeof(small->records);
	small->control.aux_size = sizeof(small->packets);
	memcpy(small->packets, packets, strlen(packets));
}

static void assert_packets(struct text *out, uint64_t offset, const char *expected)
{
	struct auxtrace_record record;
	const char *body = out->data + sizeof(struct perf_event_header);

	memcpy(&record, body, sizeof(record));
	assert_int_equal(record.offset, offset);
	assert_int_equal(record.size, perf_padded(strlen(expected)));
	assert_int_equal(record.cpu, 3);
	assert_memory_equal(body + sizeof(record), expected, strlen(expected));
	out->length = 0;
}

static void test_packets_wrap_around(void **state)
{
	AUTO_TEXT struct text out = {0};
	struct small_ring small;

	(void)state;
	small_ring_init(&small, "0123456789abcdef");
	small.control.aux_tail = 45;
	small.control.aux_head = 51;
	cpu_ring_take_packets(&small.ring, 1, &out);
	assert_packets(&out, 45, "def012");
	assert_int_equal(small.control.aux_tail, 51);
	cpu_ring_take_packets(&small.ring, 1, &out);
	assert_int_equal(out.length, 0);
	small.control.aux_head += 16;
	cpu_ring_take_packets(&small.ring, 1, &out);
	assert_packets(&out, 51, "3456789abcdef012");
}

static void test_a_snapshot_starts_with_its_oldest_byte(void **state)
{
	AUTO_TEXT struct text out = {0};
	struct small_ring small;

	(void)state;
	small_ring_init(&small, "01234");
	small.control.aux_head = 5;
	cpu_ring_take_snapshot(&small.ring, 1, &out);
	assert_packets(&out, 0, "01234");
	small_ring_init(&small, "0123456789abcdef");
	small.control.aux_head = 5;
	cpu_ring_take_snapshot(&small.ring, 1, &out);
	assert_packets(&out, 5, "56789abcdef01234");
}

static void test_a_notice_of_truncation_is_found_across_the_end(void **state)
{
	(void)state;
	for (uint64_t flags = 0; flags <= PERF_AUX_FLAG_TRUNCATED; flags++) {
		uint64_t notice[] = {PERF_RECORD_AUX | UINT64_C(32) << 48, 0, 16, flags};
		AUTO_TEXT struct text out = {0};
		struct small_ring small;

		small_ring_init(&small, "");
		memcpy(small.records + 48, notice, 16);
		memcpy(small.records, notice + 2, 16);
		small.control.data_tail = 48;
		small.control.data_head = 80;
		assert_int_equal(cpu_ring_take_records(&small.ring, &out), flags);
		assert_int_equal(out.length, sizeof(notice));
		assert_memory_equal(out.data, notice, sizeof(notice));
		assert_int_equal(small.control.data_tail, 80);
	}
}

/* From here on, files stand in for the kernel's events. The first CPU's is filled beforehand. */

#define DATA_SIZE (256 << 10)
#define PACKETS_OFFSET (CODE_PAGE_SIZE + DATA_SIZE)
#define PACKETS_SIZE 8192
#define TID 500

int perf_open(const struct perf_event_attr *attributes, pid_t pid, int cpu, int group)
{
	(void)pid, (void)group;
	errno = ENODEV;
	return cpu ? -1 : open(attributes->type == PMU_TYPE ? "event" : "/dev/null", O_RDWR);
}

struct error *perf_refusal(int errno_value)
{
	return error_create(ERROR_SYSTEM, "refused with %d", errno_value);
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;

	va_start(arguments, request);
	if (request == PERF_EVENT_IOC_ID)
		*va_arg(arguments, uint64_t *) = fd;
	va_end(arguments);
	if (request == PERF_EVENT_IOC_ENABLE)
		close(creat("enabled again", 0600));
	return 0;
}

static void put_kernel_record(struct text *out, uint32_t type, const void *body, size_t size)
{
	AUTO_TEXT struct text whole = {0};
	struct perf_origin origin = {TID, TID, 10};

	text_append(&whole, body, size);
	text_append(&whole, &origin, sizeof(origin));
	text_repeat(&whole, 0, 2 * sizeof(uint64_t)); /* the CPU and the event's id */
	perf_put_record(out, type, whole.data, whole.length);
}

/* `caller` calls `callee`, and is interrupted when that has returned. */
static void encode_run(struct packet_encoder *encoder, struct elf_module *module)
{
	uint64_t caller = address_of(module, "caller");
	uint64_t callee = address_of(module, "callee");

	packet_encoder_init(encoder, &(struct encoder_settings){0, true}, "", TID, 0);
	encode_start(encoder, caller, 1000);
	encode_branch(encoder, &(struct instruction){caller, callee, 5, BRANCH_CALL, true, false},
		      callee);
	encode_branch(encoder, &(struct instruction){callee, .size = 1, .kind = BRANCH_RETURN},
		      caller + 5);
	encode_interrupt(encoder, caller + 6, 1300);
}

static void fill_event(struct elf_module *module)
{
	AUTO_FREE struct packet_encoder *encoder = xcalloc(1, sizeof(*encoder));
	AUTO_CLOSE int fd = open("event", O_RDWR | O_CREAT, 0600);
	AUTO_TEXT struct text records = {0};
	struct {
		struct mapping_record place;
		char path[PATH_MAX];
	} mapping = {{TID, TID, 0x400000, 0x2000, 0}, ""};
	const uint64_t position = PACKETS_SIZE - 8;

	encode_run(encoder, module);

	uint64_t size = encoder->record.size;
	uint64_t truncation[] = {position, size, PERF_AUX_FLAG_TRUNCATED};

	assert_non_null(realpath("program", mapping.path));
	put_kernel_record(&records, PERF_RECORD_MMAP, &mapping, sizeof(mapping));
	put_kernel_record(&records, PERF_RECORD_ITRACE_START, (int32_t[]){TID, TID}, 8);
	put_kernel_record(&records, PERF_RECORD_AUX, truncation, sizeof(truncation));
	assert_int_equal(ftruncate(fd, PACKETS_OFFSET + PACKETS_SIZE), 0);

	uint8_t *event = mmap(NULL, PACKETS_OFFSET + PACKETS_SIZE, PROT_WRITE, MAP_SHARED, fd, 0);

	*(struct perf_event_mmap_page *)event = (struct perf_event_mmap_page){
		.cap_user_time_zero = 1,
		.time_mult = 1,
		.data_size = DATA_SIZE,
		.data_head = records.length,
		.aux_tail = position,
		.aux_head = position + size,
	};
	memcpy(event + CODE_PAGE_SIZE, records.data, records.length);
	for (uint64_t i = 0; i < size; i++)
		event[PACKETS_OFFSET + (position + i) % PACKETS_SIZE] = encoder->buffer[i];
	munmap(event, PACKETS_OFFSET + PACKETS_SIZE);
	packet_encoder_deinit(encoder);
}

/* A file never hangs up as an event does, so the wait for descendants takes a Ctrl-C. */
static void press_ctrl_c(const char *sentence)
{
	(void)sentence;
	raise(SIGINT);
}

static void capture(const char *packets)
{
	struct record_settings record = {
		.program = (char *[]){"true", NULL},
		.buffer_size = PACKETS_SIZE,
	};
	struct source_settings settings = {
		.record = &record, .program = "/bin/true", .packets = packets, .pmu_folder = PMU};
	struct source_outcome outcome;
	struct pt_source *source;

	assert_no_error(hardware_source_create(&settings, &source));
	assert_no_error(run_bare(&settings, source, press_ctrl_c, &(struct record_result){0}));
	assert_no_error(source->finish(source, &outcome));
	assert_int_equal(outcome.write_failure, 0);
}

struct call_list {
	const struct trace *trace;
	struct text text;
};

static bool list_calls(void *context, const struct batch *batch)
{
	struct call_list *list = context;

	for (const struct event *event = batch->events; event < batch->events + batch->count;
	     event++)
		if (event->kind == EVENT_ENTRY)
			text_printf(&list->text, "%s@%u ",
				    list->trace->functions.items[event->function].name,
				    event->depth);
	return true;
}

static void assert_decodes(int packets, struct trace_writer *writer)
{
	struct filter_rules *rules;
	struct trace_status status = {0};
	string_vector warnings = {0};
	struct call_list calls = {0};
	struct reader reader = {0};

	assert_no_error(filter_rules_create(&(struct filter_options){0}, &rules));
	assert_no_error(pt_import(&(struct pt_import){.fd = packets, .rules = rules}, writer,
				  &status, &warnings));
	assert_no_error(trace_writer_finish(writer, &status));
	assert_no_error(trace_open("trace", DEMANGLE_SIMPLE, &reader.trace));
	calls.trace = reader.trace;
	assert_no_error(reader_by_stream(&reader, list_calls, &calls));
	assert_string_equal(text_string(&calls.text), "caller@0 callee@1 ");
	text_deinit(&calls.text);
	assert_string_equal(trace_fact(reader.trace, FACT_INSTRUCTIONS), "3");
	assert_int_not_equal(status.losses[LOSS_PT_GAPS], 0);
	trace_close(reader.trace);
	string_vector_deinit(&warnings);
	filter_rules_destroy(rules);
}

static void test_filled_rings_become_a_trace(void **state)
{
	AUTO_FREE char *path = side_file_path("trace", PT_PACKETS_FILE);
	AUTO_CLOSE int packets = -1;
	struct trace_writer *writer;

	(void)state;
	make_pmu();
	write_source("program.s", ".type caller, @function; caller: call callee; nop; ret\n"
				  ".size caller, 7; .type callee, @function; callee: ret\n"
				  ".size callee, 1; .globl caller\n");
	run("cc -nostdlib -static -Wl,-e,caller,-z,noexecstack -o program program.s");

	struct elf_module *module = open_module("program");

	fill_event(module);
	elf_module_destroy(module);
	assert_no_error(trace_writer_create("trace", &writer));
	assert_no_error(trace_writer_create_side_file(writer, PT_PACKETS_FILE, &packets));
	capture(path);
	assert_int_equal(access("enabled again", F_OK), 0);
	assert_decodes(packets, writer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORKSHOP_TEST(test_the_usual_event),
		WORKSHOP_TEST(test_each_term_sets_its_bits),
		WORKSHOP_TEST(test_what_cannot_be_done_is_refused),
		WORKSHOP_TEST(test_the_first_cpus_and_kernels),
		cmocka_unit_test(test_packets_wrap_around),
		cmocka_unit_test(test_a_snapshot_starts_with_its_oldest_byte),
		cmocka_unit_test(test_a_notice_of_truncation_is_found_across_the_end),
		WORKSHOP_TEST(test_filled_rings_become_a_trace),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
