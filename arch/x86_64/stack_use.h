/* Which of the arguments on the stack a function's code refers to. */
#pragma once

#include "arch/place.h"
#include "arch/x86_64/linkage.h"

/* Bit N is the Nth word above the return address. Words that are further away have no bit. */
typedef uint64_t stack_word_set;

/* Empty unless the part is on the stack. */
stack_word_set stack_words_of(const struct place_part *part);
/* Those of the words that the function surely refers to. */
stack_word_set stack_words_used(const struct code *function, stack_word_set words);
