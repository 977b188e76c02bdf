#include "utils/symbols/demangle.h"

#include "utils/base/memory.h"
#include "utils/base/strings.h"

#ifdef HAVE_DEMANGLE

#include <setjmp.h>

/* Keeps out the rest of libiberty, whose allocators have the names of ours. */
#define LIBIBERTY_H
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "utils/symbols/simple_name.h"

/* libiberty works on the stack, and its own limit of 1,024 bytes refuses real templates. */
#define MAX_SYMBOL_LENGTH 8192
/* Back references let a short symbol stand for a name of any length. */
#define MAX_NAME_LENGTH (1 << 20)

struct language {
	int (*demangle)(const char *symbol, int options, demangle_callbackref emit, void *context);
	void (*simplify)(const char *name, struct text *out);
	int simple_options;
	int full_options;
};

/* Rust comes first, as its legacy symbols are valid C++ too. */
static const struct language languages[] = {
	{
		.demangle = rust_demangle_callback,
		.simplify = simplify_rust_name,
		.full_options = DMGL_VERBOSE,
	},
	{
		.demangle = cplus_demangle_v3_callback,
		.simplify = simplify_cxx_name,
		.simple_options = DMGL_VERBOSE | DMGL_NO_RECURSE_LIMIT,
		.full_options = DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
	},
};

struct collector {
	struct text *name;
	jmp_buf too_long;
};

static void collect(const char *piece, size_t size, void *context)
{
	struct collector *collector = context;

	if (collector->name->length + size > MAX_NAME_LENGTH)
		longjmp(collector->too_long, 1);
	text_append(collector->name, piece, size);
}

static bool expand(const struct language *language, const char *symbol, int options,
		   struct text *name)
{
	struct collector collector = {.name = name};

	if (setjmp(collector.too_long))
		return false;
	return language->demangle(symbol, options, collect, &collector);
}

static bool append_demangled(const struct language *language, const char *symbol,
			     enum demangle_style style, struct text *out)
{
	int options = style == DEMANGLE_FULL ? language->full_options : language->simple_options;
	AUTO_TEXT struct text name = {0};

	if (!expand(language, symbol, options, &name) || !name.length)
		return false;
	if (style == DEMANGLE_FULL)
		text_append(out, name.data, name.length);
	else
		language->simplify(text_string(&name), out);
	return true;
}

/* A file's static initializer is named after one of its symbols. */
static const char *skip_initializer_prefix(const char *symbol)
{
	static const char prefix[] = "_GLOBAL__sub_I_";

	return starts_with(symbol, prefix) ? symbol + strlen(prefix) : symbol;
}

char *demangle(const char *symbol, enum demangle_style style)
{
	const char *mangled = skip_initializer_prefix(symbol);
	AUTO_TEXT struct text name = {0};

	if (style == DEMANGLE_NO || !is_mangled(mangled) || strlen(mangled) > MAX_SYMBOL_LENGTH)
		return xstrdup(symbol);
	text_append(&name, symbol, mangled - symbol);
	for (size_t i = 0; i < ARRAY_SIZE(languages); i++) {
		if (append_demangled(&languages[i], mangled, style, &name) && name.length)
			return xstrdup(text_string(&name));
	}
	return xstrdup(symbol);
}

#else

char *demangle(const char *symbol, enum demangle_style style)
{
	(void)style;
	return xstrdup(symbol);
}

#endif
