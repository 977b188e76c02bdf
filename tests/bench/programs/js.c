/*
 * A real interpreter, Duktape, doing JSON, regular expressions, sorting and longjmp-based
 * exceptions. `js 12000` makes about 31 million calls.
 */
#include <stdio.h>
#include <stdlib.h>

#include <duktape.h>

static const char script[] =
	"var t = 0;"
	"for (var i = 0; i < rounds; i++) {"
	"  var s = JSON.stringify({id: i, name: 'n' + i, tags: [i % 7, i % 11, 'x']});"
	"  t += s.replace(/[0-9]+/g, '#').length + JSON.parse(s).tags.sort().length;"
	"  try { if (i % 10 == 0) throw new Error('e'); } catch (e) { t++; }"
	"}"
	"t";

int main(int argc, char **argv)
{
	duk_context *js = duk_create_heap_default();

	duk_push_int(js, argc > 1 ? atoi(argv[1]) : 12000);
	duk_put_global_string(js, "rounds");
	duk_eval_string(js, script);
	printf("%d\n", duk_get_int(js, -1));
	duk_destroy_heap(js);
}
