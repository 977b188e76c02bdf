#include "libmcount/pauses.h"

#include "libmcount/session.h"
#include "libmcount/task.h"

struct pause pause_begin(void)
{
	if (is_locked_out())
		return (struct pause){0};

	uint64_t start = read_clock();
	struct ring *ring = ring_of_thread(thread_pointer());
	bool is_outermost = ring && !EXCHANGE(ring->is_pausing, true);

	return (struct pause){start, own_work_begin(), is_outermost ? ring : NULL};
}

void pause_end(const struct pause *pause)
{
	if (!pause->start)
		return;
	own_work_end(&pause->work);

	struct writer *writer = current_writer();

	if (writer && writer->ring)
		writer_note_pause(writer, pause->start);
	if (pause->flagged)
		STORE(pause->flagged->is_pausing, false);
}
