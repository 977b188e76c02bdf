/* Small language helpers. */
#pragma once

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* An invariant that the analyzer cannot see. UBSan checks it. */
#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#define NOT_INLINED __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

/* Both evaluate their arguments twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * Binary search: the first `index` in [from, to) for which the condition holds, or `to`. It must
 * then hold for all that follow.
 */
#define FIRST_WHERE(index, from, to, condition)                   \
	({                                                        \
		size_t low_ = (from);                             \
		for (size_t high_ = (to); low_ < high_;) {        \
			size_t index = low_ + (high_ - low_) / 2; \
			if (condition)                            \
				high_ = index;                    \
			else                                      \
				low_ = (index) + 1;               \
		}                                                 \
		low_;                                             \
	})
