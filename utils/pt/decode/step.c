#include "utils/pt/decode/step.h"

#include <inttypes.h>

#define BUS_CLOCK_MHZ 100

static void describe_gap(const struct step *gap, struct text *out)
{
	static const char *const reasons[GAP_REASONS] = {
		[GAP_OVERFLOW] = "the CPU's trace queue overflowed",
		[GAP_LOST_DATA] = "packets were lost",
		[GAP_UNKNOWN_CODE] = "unknown code",
		[GAP_MISMATCH] = "the packets do not fit the code",
		[GAP_BAD_PACKET] = "damaged packets",
	};

	text_puts(out, reasons[gap->detail]);
}

static unsigned int c_state(uint64_t field)
{
	return (field + 1) & 15;
}

static void describe_note(const struct step *note, struct text *out)
{
	static const char *const changes[] = {"begin", "commit", "abort"};

	switch ((enum note_type)note->detail) {
	case NOTE_FREQUENCY:
		text_printf(out, "pt:frequency (%" PRIu64 " MHz)", note->value * BUS_CLOCK_MHZ);
		break;
	case NOTE_TRANSACTION:
		text_printf(out, "pt:transaction (%s)", changes[note->value]);
		break;
	case NOTE_PTWRITE:
		text_printf(out, "pt:ptwrite (0x%" PRIx64 ")", note->value);
		break;
	case NOTE_MWAIT:
		text_printf(out, "pt:mwait (hints=0x%" PRIx64 ", extensions=0x%" PRIx64 ")",
			    note->value, note->other);
		break;
	case NOTE_EXECUTION_STOP:
		text_puts(out, "pt:execution-stop");
		break;
	case NOTE_POWER_ENTRY:
		text_printf(out, "pt:power-entry (C%u.%u)", c_state(note->value),
			    c_state(note->other));
		break;
	case NOTE_POWER_EXIT:
		text_printf(out, "pt:power-exit (last=C%u, deepest=C%u)", c_state(note->value),
			    c_state(note->other));
		break;
	}
}

void step_describe(const struct step *step, struct text *out)
{
	if (step->kind == STEP_GAP)
		describe_gap(step, out);
	else
		describe_note(step, out);
}
