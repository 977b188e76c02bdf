/* Patches each file that the loader brings in, before any of its code runs. */
#pragma once

/* Patches the files that are there, and has the loader tell of later ones. Not for hooks. */
void follow_loader(void);
/* What the loader then calls, with its lock held. */
void hook_loader(void);
