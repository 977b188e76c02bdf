#include "utils/base/version.h"

const char *version_string(void)
{
	/* The Makefile defines FTR_FEATURES from what configure found. */
	return FTR_VERSION " ( " FTR_FEATURES " )";
}
