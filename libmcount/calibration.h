#pragma once

/* Times the real hooks on a ring of its own, once in a recording, and tells the recorder. */
void calibrate_hooks(void);
