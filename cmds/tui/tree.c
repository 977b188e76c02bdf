#include "cmds/tui/tree.h"

#include "cmds/graph/graph.h"

static void add_child(struct tree *tree, uint32_t parent, uint32_t child)
{
	struct tree_item *items = tree->items.items;

	items[child].parent = parent;
	items[child].depth = items[parent].depth + 1;
	items[child].previous = items[parent].last_child;
	if (items[parent].last_child == NO_ID)
		items[parent].first_child = child;
	else
		items[items[parent].last_child].next = child;
	items[parent].last_child = child;
}

static void unlink_item(struct tree_item *item)
{
	*item = (struct tree_item){NO_ID, NO_ID, NO_ID, NO_ID, NO_ID, 0, item->is_unfolded};
}

static void link_children(struct tree *tree, uint32_t parent)
{
	const struct graph_style style = {.min_percent = tree->min_percent};
	const struct call_node *nodes = tree->graph->nodes.items;
	struct minors minors = {.parent = parent};

	for (uint32_t i = nodes[parent].first_child; i != NO_ID; i = nodes[i].next_sibling) {
		if (!graph_is_minor(&style, nodes[i].total, nodes[GRAPH_ROOT].total)) {
			add_child(tree, parent, i);
			continue;
		}
		minors.count++;
		minors.calls += nodes[i].calls;
		minors.total += nodes[i].total;
	}
	if (!minors.count)
		return;
	vector_push(&tree->minors, minors);
	vector_extend_to(&tree->items, tree->items.count + 1);
	unlink_item(vector_last(&tree->items));
	add_child(tree, parent, tree->items.count - 1);
}

static void arrange(struct tree *tree, const struct sort_keys *keys)
{
	tree->keys = *keys;
	call_graph_sort(tree->graph, call_graph_by_keys, keys);
	tree->items.count = tree->graph->nodes.count;
	tree->minors.count = 0;
	vector_for_each(item, &tree->items)
		unlink_item(item);
	for (uint32_t node = 0; node < tree->graph->nodes.count; node++)
		if (node == GRAPH_ROOT || tree->items.items[node].parent != NO_ID)
			link_children(tree, node);
}

void tree_init(struct tree *tree, struct call_graph *graph, double min_percent,
	       const struct sort_keys *keys)
{
	*tree = (struct tree){.graph = graph, .min_percent = min_percent};
	vector_extend_to(&tree->items, graph->nodes.count);
	arrange(tree, keys);
}

void tree_deinit(struct tree *tree)
{
	vector_deinit(&tree->items);
	vector_deinit(&tree->minors);
}

void tree_sort(struct tree *tree, const struct sort_keys *keys)
{
	if (memcmp(&tree->keys, keys, sizeof(*keys)) != 0)
		arrange(tree, keys);
}

const struct minors *tree_minors(const struct tree *tree, uint32_t item)
{
	size_t node_count = tree->graph->nodes.count;

	return item < node_count ? NULL : &tree->minors.items[item - node_count];
}

uint32_t tree_hottest_child(const struct tree *tree, uint32_t item)
{
	const struct tree_item *items = tree->items.items;
	const struct call_node *nodes = tree->graph->nodes.items;
	uint32_t hottest = NO_ID;

	for (uint32_t i = items[item].first_child; i != NO_ID; i = items[i].next)
		if (!tree_minors(tree, i) &&
		    (hottest == NO_ID || nodes[i].total > nodes[hottest].total))
			hottest = i;
	return hottest;
}

void tree_unfold_hot_path(struct tree *tree)
{
	for (uint32_t item = GRAPH_ROOT; item != NO_ID; item = tree_hottest_child(tree, item))
		tree->items.items[item].is_unfolded = true;
}

void tree_reveal(struct tree *tree, uint32_t item)
{
	while ((item = tree->items.items[item].parent) != NO_ID)
		tree->items.items[item].is_unfolded = true;
}

void tree_fold_below(struct tree *tree, uint32_t item, bool is_unfolded, bool all_levels)
{
	struct tree_item *items = tree->items.items;

	items[item].is_unfolded = true;
	for (uint32_t i = items[item].first_child; i != NO_ID && items[i].depth > items[item].depth;
	     i = all_levels ? tree_step(tree, i, FORWARD, true) : items[i].next)
		items[i].is_unfolded = is_unfolded;
}

static bool shows_children(const struct tree_item *item, bool into_folded)
{
	return item->first_child != NO_ID && (item->is_unfolded || into_folded);
}

static uint32_t step_back(const struct tree_item *items, uint32_t item, bool into_folded)
{
	if (item != NO_ID && items[item].previous == NO_ID)
		return items[item].parent;
	item = item == NO_ID ? GRAPH_ROOT : items[item].previous;
	while (shows_children(&items[item], into_folded))
		item = items[item].last_child;
	return item;
}

uint32_t tree_step(const struct tree *tree, uint32_t item, enum direction direction,
		   bool into_folded)
{
	const struct tree_item *items = tree->items.items;

	if (direction == BACKWARD)
		return step_back(items, item, into_folded);
	if (item == NO_ID)
		return GRAPH_ROOT;
	if (shows_children(&items[item], into_folded))
		return items[item].first_child;
	while (item != NO_ID && items[item].next == NO_ID)
		item = items[item].parent;
	return item == NO_ID ? NO_ID : items[item].next;
}
