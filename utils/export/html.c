#include "utils/export/embed.h"
#include "utils/export/export.h"
#include "utils/export/page_data.h"

EMBED_TEXT(page_skeleton, EMBEDDED_FILE("page/page.html"));
EMBED_TEXT(page_style, EMBEDDED_FILE("page/page.css"));
/* The files share one scope, and each comes after those that it uses. */
/* clang-format off */
EMBED_TEXT(page_script,
	   EMBEDDED_FILE("page/format.js")
	   EMBEDDED_FILE("page/dom.js")
	   EMBEDDED_FILE("page/model.js")
	   EMBEDDED_FILE("page/colors.js")
	   EMBEDDED_FILE("page/row.js")
	   EMBEDDED_FILE("page/painter.js")
	   EMBEDDED_FILE("page/chart.js")
	   EMBEDDED_FILE("page/controls.js")
	   EMBEDDED_FILE("page/flame.js")
	   EMBEDDED_FILE("page/tracks.js")
	   EMBEDDED_FILE("page/timeline.js")
	   EMBEDDED_FILE("page/table.js")
	   EMBEDDED_FILE("page/pack.js")
	   EMBEDDED_FILE("page/bubbles.js")
	   EMBEDDED_FILE("page/topdown.js")
	   EMBEDDED_FILE("page/details.js")
	   EMBEDDED_FILE("page/main.js"));
/* clang-format on */

/* Copies the skeleton up to the end of the opening tag, and returns what is left. */
static const char *copy_through(struct text *out, const char *skeleton, const char *tag)
{
	const char *rest = strstr(skeleton, tag) + strlen(tag);

	text_append(out, skeleton, rest - skeleton);
	return rest;
}

static void put_page(struct text *out, const struct page_data *data)
{
	const char *rest = copy_through(out, page_skeleton, "<style>");

	text_puts(out, page_style);
	rest = copy_through(out, rest, "<script id=\"data\" type=\"application/json\">");
	page_data_print(data, out);
	rest = copy_through(out, rest, "<script>");
	text_puts(out, page_script);
	text_puts(out, rest);
}

struct error *export_html(const struct export_request *request)
{
	struct page_data data;

	page_data_init(&data, request->reader->trace);
	struct error *error = page_data_read(&data, request->reader);

	if (!error)
		put_page(&request->output->text, &data);
	page_data_deinit(&data);
	return error;
}
