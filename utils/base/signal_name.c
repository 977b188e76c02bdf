#include "utils/base/signal_name.h"

#include <ctype.h>
#include <signal.h>
#include <strings.h>

#include "utils/base/units.h"

#define SIGNAL(word) [SIG##word] = #word

static const char *const signal_names[] = {
	SIGNAL(HUP),  SIGNAL(INT),    SIGNAL(QUIT), SIGNAL(ILL),    SIGNAL(TRAP), SIGNAL(ABRT),
	SIGNAL(BUS),  SIGNAL(FPE),    SIGNAL(KILL), SIGNAL(USR1),   SIGNAL(SEGV), SIGNAL(USR2),
	SIGNAL(PIPE), SIGNAL(ALRM),   SIGNAL(TERM), SIGNAL(STKFLT), SIGNAL(CHLD), SIGNAL(CONT),
	SIGNAL(STOP), SIGNAL(TSTP),   SIGNAL(TTIN), SIGNAL(TTOU),   SIGNAL(URG),  SIGNAL(XCPU),
	SIGNAL(XFSZ), SIGNAL(VTALRM), SIGNAL(PROF), SIGNAL(WINCH),  SIGNAL(IO),   SIGNAL(PWR),
	SIGNAL(SYS),
};

/* `RTMIN`, `RTMIN+2` or `RTMAX-1`. */
static struct error *parse_realtime_signal(const char *name, int64_t *number)
{
	int base = strncasecmp(name, "RTMIN", 5) ? SIGRTMAX : SIGRTMIN;
	int64_t offset = 0;

	if (name[5])
		TRY(parse_integer(name + 5, SIGRTMIN - base, SIGRTMAX - base, &offset));
	*number = base + offset;
	return NULL;
}

struct error *parse_signal(const char *text, int64_t *number)
{
	const char *name = strncasecmp(text, "SIG", 3) ? text : text + 3;

	if (isdigit((unsigned char)*text))
		return parse_integer(text, 1, NSIG - 1, number);
	if (!strncasecmp(name, "RTMIN", 5) || !strncasecmp(name, "RTMAX", 5))
		return parse_realtime_signal(name, number);
	for (size_t i = 0; i < ARRAY_SIZE(signal_names); i++) {
		if (signal_names[i] && !strcasecmp(name, signal_names[i])) {
			*number = i;
			return NULL;
		}
	}
	return error_create(ERROR_USAGE, "'%s' is not a signal; 'kill -l' lists them", text);
}
