#include "utils/record/facts.h"

#include <inttypes.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>

#include "utils/base/small_file.h"
#include "utils/base/units.h"
#include "utils/base/version.h"

#define GB (1024.0 * 1024 * 1024)

void write_fact(struct trace_writer *writer, const char *section, const char *key,
		const char *format, ...)
{
	AUTO_TEXT struct text value = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&value, format, arguments);
	va_end(arguments);
	trace_writer_add_fact(writer, &(struct trace_fact){section, key, text_string(&value)});
}

static void write_command(struct trace_writer *writer, char *const *command_line)
{
	AUTO_TEXT struct text line = {0};
	char date[64] = "";
	time_t now = time(NULL);
	struct tm local;

	for (char *const *word = command_line; *word; word++)
		text_printf(&line, "%s%s", word == command_line ? "" : " ", *word);
	strftime(date, sizeof(date), "%a %b %e %H:%M:%S %Y", localtime_r(&now, &local));
	write_fact(writer, "system", "program version", "%s", version_string());
	write_fact(writer, "system", "recorded on", "%s", date);
	write_fact(writer, "system", "cmdline", "%s", text_string(&line));
}

void write_start_facts(struct trace_writer *writer, char *const *command_line)
{
	AUTO_FREE char *cpu = read_small_file_value("/proc/cpuinfo", "model name");
	AUTO_FREE char *distribution = read_small_file_value("/etc/os-release", "PRETTY_NAME");
	struct utsname names = {0};
	struct sysinfo system = {0};

	uname(&names);
	sysinfo(&system);
	write_command(writer, command_line);
	write_fact(writer, "system", "cpu info", "%s", cpu);
	write_fact(writer, "system", "number of cpus", "%d / %d (online / possible)", get_nprocs(),
		   get_nprocs_conf());
	write_fact(writer, "system", "memory info", "%.1f / %.1f GB (free / total)",
		   (double)system.freeram * system.mem_unit / GB,
		   (double)system.totalram * system.mem_unit / GB);
	write_fact(writer, "system", "system load", "%.2f / %.2f / %.2f (1 / 5 / 15 min)",
		   (double)system.loads[0] / (1 << SI_LOAD_SHIFT),
		   (double)system.loads[1] / (1 << SI_LOAD_SHIFT),
		   (double)system.loads[2] / (1 << SI_LOAD_SHIFT));
	write_fact(writer, "system", "kernel version", "%s %s", names.sysname, names.release);
	write_fact(writer, "system", "hostname", "%s", names.nodename);
	write_fact(writer, "system", "distro", "%s", distribution);
}

void write_filter_fact(struct trace_writer *writer, const struct filter_rules *rules)
{
	if (*filter_rules_description(rules))
		write_fact(writer, "process", FACT_FILTERS, "%s", filter_rules_description(rules));
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

void write_end_facts(struct trace_writer *writer, uint64_t elapsed, const struct rusage *usage)
{
	write_fact(writer, "process", "elapsed time", "%" PRIu64 ".%09" PRIu64 " sec",
		   elapsed / NS_PER_S, elapsed % NS_PER_S);
	write_fact(writer, "process", "cpu time", "%.3f / %.3f sec (sys / user)",
		   seconds(usage->ru_stime), seconds(usage->ru_utime));
	write_fact(writer, "process", "context switch", "%ld / %ld (voluntary / involuntary)",
		   usage->ru_nvcsw, usage->ru_nivcsw);
	write_fact(writer, "process", "max rss", "%ld KB", usage->ru_maxrss);
	write_fact(writer, "process", "page fault", "%ld / %ld (major / minor)", usage->ru_majflt,
		   usage->ru_minflt);
	write_fact(writer, "process", "disk iops", "%ld / %ld (read / write)", usage->ru_inblock,
		   usage->ru_oublock);
}
