#include "utils/pt/decode/block.h"

#include <pthread.h>

#define WINDOW_SIZE 256

typedef VECTOR(const struct patch *) patch_list;

struct space_index {
	struct map blocks;        /* by address: the newest */
	struct map originals;     /* the same */
	struct map patched_pages; /* to an index in the store's `patch_lists` */
};

struct block_store {
	const struct recording *recording;
	struct image_set *images;
	pthread_mutex_t lock;
	struct classifier *classifier;
	struct space_index *spaces;
	VECTOR(patch_list) patch_lists;
	uint32_t block_count;
};

/* The bytes from an address on, as they were at one time. */
struct window {
	uint32_t space;
	uint64_t address;
	uint64_t time;
	uint64_t mapped_time;
	size_t size;
	uint8_t bytes[WINDOW_SIZE];
};

static void index_patches(struct block_store *store, uint32_t space)
{
	struct map *pages = &store->spaces[space].patched_pages;

	vector_for_each(patch, &store->recording->spaces.items[space].patches) {
		uint64_t page = page_of(patch->address);

		if (!map_find(pages, page)) {
			map_set(pages, page, store->patch_lists.count);
			vector_push(&store->patch_lists, (patch_list){0});
		}

		patch_list *list = &store->patch_lists.items[*map_find(pages, page)];

		vector_push(list, patch);
	}
}

struct block_store *block_store_create(const struct recording *recording, struct image_set *images)
{
	struct block_store *store = xcalloc(1, sizeof(*store));

	store->recording = recording;
	store->images = images;
	store->classifier = classifier_create();
	store->spaces = xcalloc(recording->spaces.count, sizeof(*store->spaces));
	pthread_mutex_init(&store->lock, NULL);
	for (uint32_t space = 0; space < recording->spaces.count; space++)
		index_patches(store, space);
	return store;
}

static void free_blocks(struct map *blocks)
{
	map_for_each(entry, blocks) {
		for (struct block *block = (struct block *)(uintptr_t)entry->value, *older; block;
		     block = older) {
			older = block->older;
			free(block);
		}
	}
	map_deinit(blocks);
}

void block_store_destroy(struct block_store *store)
{
	if (!store)
		return;
	for (size_t i = 0; i < store->recording->spaces.count; i++) {
		free_blocks(&store->spaces[i].blocks);
		free_blocks(&store->spaces[i].originals);
		map_deinit(&store->spaces[i].patched_pages);
	}
	vector_for_each(list, &store->patch_lists)
		vector_deinit(list);
	vector_deinit(&store->patch_lists);
	classifier_destroy(store->classifier);
	pthread_mutex_destroy(&store->lock);
	free(store->spaces);
	free(store);
}

void block_store_lock(struct block_store *store)
{
	pthread_mutex_lock(&store->lock);
}

void block_store_unlock(struct block_store *store)
{
	pthread_mutex_unlock(&store->lock);
}

static void apply_patch(struct window *window, const struct patch *patch, struct period *period)
{
	uint64_t start = MAX(window->address, patch->address);
	uint64_t end = MIN(window->address + WINDOW_SIZE, patch->address + patch->bytes.left);

	if (start >= end || patch->time < window->mapped_time)
		return;
	if (patch->time > window->time) {
		period->until = MIN(period->until, patch->time);
		return;
	}
	period->from = MAX(period->from, patch->time);
	memcpy(window->bytes + (start - window->address),
	       patch->bytes.next + (start - patch->address), end - start);
	if (start - window->address <= window->size)
		window->size = MAX(window->size, end - window->address);
}

static void apply_patches(const struct block_store *store, struct window *window,
			  struct period *period)
{
	uint64_t pages[] = {page_of(window->address), page_of(window->address) + CODE_PAGE_SIZE};

	for (size_t i = 0; i < ARRAY_SIZE(pages); i++) {
		const uint64_t *list =
			map_find(&store->spaces[window->space].patched_pages, pages[i]);

		if (list)
			vector_for_each(patch, &store->patch_lists.items[*list])
				apply_patch(window, *patch, period);
	}
}

/* Where the block must end for all of it to be in one function. */
static uint64_t room_in_function(const struct code_image *image, uint64_t address)
{
	const struct code_part *part = image_part_from(image, address);

	if (!part)
		return UINT64_MAX;
	return part->address + (part->address <= address ? part->size : 0) - address;
}

/* Gives `head` its count and its last instruction, and returns the block. */
static struct block *decode_window(struct block_store *store, const struct window *window,
				   struct block head, uint64_t room)
{
	uint8_t sizes[BLOCK_MAX_INSTRUCTIONS];
	struct instruction next;
	size_t size = 0;

	while (head.count < BLOCK_MAX_INSTRUCTIONS && size < room &&
	       head.last.kind == BRANCH_NONE && !head.last.is_ptwrite &&
	       classify(store->classifier, head.address + size, window->bytes + size,
			window->size - size, &next)) {
		head.last = next;
		sizes[head.count++] = next.size;
		size += next.size;
	}
	if (!head.count)
		return NULL;

	struct block *block = xcalloc(1, sizeof(*block) + head.count + size);

	*block = head;
	memcpy(block->data, sizes, head.count);
	memcpy(block->data + head.count, window->bytes, size);
	return block;
}

static enum block_role role_at(const struct code_image *image, uint64_t address)
{
	if (image->is_hooks)
		return BLOCK_HOOK;
	return range_holding(&image->stubs, address) ? BLOCK_STUB : BLOCK_CODE;
}

static uint64_t address_in_image(const struct code_image *image, const struct mapping *mapping,
				 uint32_t space, uint64_t address)
{
	if (image->is_anonymous || space == KERNEL_SPACE)
		return address;
	return image_address(image, address - mapping->start + mapping->file_offset);
}

/* Reads the file's code into the window, and says in `head` where it is. NULL if unmapped. */
static struct code_image *open_window(struct block_store *store, struct window *window,
				      struct block *head)
{
	const struct mapping *mapping =
		address_space_find(&store->recording->spaces.items[window->space], window->address,
				   window->time, &head->period);

	if (!mapping)
		return NULL;

	struct code_image *image = image_set_open(store->images, mapping->file);

	head->image_address = address_in_image(image, mapping, window->space, window->address);
	head->role = role_at(image, head->image_address);
	window->mapped_time = mapping->time;
	window->size = image_read(image, head->image_address, WINDOW_SIZE, window->bytes);
	return image;
}

/* The block may be NULL. */
static struct block *put_in_function(struct block_store *store, struct code_image *image,
				     struct block *block)
{
	image->was_missed |= !block;
	if (!block)
		return NULL;
	if (!image->functions.count)
		image->load_bias = block->address - block->image_address;
	block->function = image_set_function(store->images, image, block->image_address);
	block->is_simple = block->role != BLOCK_STUB && block->last.kind <= BRANCH_JUMP &&
			   (block->last.kind == BRANCH_NONE || block->last.is_direct);
	return block;
}

typedef struct block *decode_fn(struct block_store *store, struct window *window,
				struct block head);

/* The caller holds the lock. */
static const struct block *find(struct block_store *store, struct map *blocks, decode_fn *decode,
				uint32_t space, uint64_t address, uint64_t time)
{
	const uint64_t *known = map_find(blocks, address);
	struct block *newest = known ? (struct block *)(uintptr_t)*known : NULL;

	for (const struct block *block = newest; block; block = block->older)
		if (block_serves(block, space, address, time))
			return block;

	struct block head = {.address = address, .space = space, .period.until = UINT64_MAX};
	struct block *block = decode(store, &(struct window){space, address, .time = time}, head);

	if (block) {
		block->number = store->block_count++;
		block->older = newest;
		map_set(blocks, address, (uintptr_t)block);
	}
	return block;
}

static struct block *decode_original(struct block_store *store, struct window *window,
				     struct block head)
{
	struct code_image *image = open_window(store, window, &head);

	return image ? put_in_function(store, image, decode_window(store, window, head, 1)) : NULL;
}

static const struct block *find_original(struct block_store *store, uint32_t space,
					 uint64_t address, uint64_t time)
{
	return find(store, &store->spaces[space].originals, decode_original, space, address, time);
}

/* `origin` is the address of the instruction that it stands for, if its role has one. */
static struct block *decode_patch(struct block_store *store, const struct window *window,
				  struct block head, enum patch_role role, uint64_t origin)
{
	head.role = BLOCK_PATCH;
	head.patch_role = role;
	if (role == PATCH_DOOR || role == PATCH_DOOR_LAUNCH || role == PATCH_COPY ||
	    role == PATCH_HOOK_CALL) {
		head.original = find_original(store, window->space, origin, window->time);
		if (!head.original)
			return NULL;
	}
	return decode_window(store, window, head, 1);
}

static struct block *decode_stub(struct block_store *store, struct window *window,
				 struct block head, const struct patching *patching)
{
	const struct patch_piece *mark = patching_mark(patching, head.address);

	window->size = patching_read_stub(patching, head.address, window->bytes, WINDOW_SIZE);
	return decode_patch(store, window, head, mark ? mark->role : PATCH_GLUE,
			    mark ? patching->bias + mark->link : 0);
}

/* What a source saw in memory comes last, as the program may write over libmcount's edits. */
static struct block *decode_block(struct block_store *store, struct window *window,
				  struct block head)
{
	const struct patching *patching =
		address_space_patching(&store->recording->spaces.items[head.space], head.address,
				       WINDOW_SIZE, window->time, &head.period);

	if (patching && patching_has_stub(patching, head.address))
		return decode_stub(store, window, head, patching);

	struct code_image *image = open_window(store, window, &head);

	if (!image)
		return NULL;
	if (patching)
		patching_edit(patching, head.address, window->bytes, window->size);
	apply_patches(store, window, &head.period);

	const struct patch_piece *edit =
		patching ? patching_first_edit(patching, head.address, window->bytes, window->size)
			 : NULL;
	size_t whole_size = window->size;

	/* The block ends before the instruction that the edit lies in, unless that is the first. */
	if (edit)
		window->size = patching->bias + edit->place - head.address;

	struct block *block =
		decode_window(store, window, head, room_in_function(image, head.image_address));

	window->size = whole_size;
	if (edit && !block)
		return decode_patch(store, window, head, edit->role, head.address);
	return put_in_function(store, image, block);
}

const struct block *block_store_find(struct block_store *store, uint32_t space, uint64_t address,
				     uint64_t time)
{
	block_store_lock(store);

	const struct block *block =
		find(store, &store->spaces[space].blocks, decode_block, space, address, time);

	block_store_unlock(store);
	return block;
}

const struct block *block_store_original(struct block_store *store, uint32_t space,
					 uint64_t address, uint64_t time)
{
	block_store_lock(store);

	const struct block *block = find_original(store, space, address, time);

	block_store_unlock(store);
	return block;
}

uint64_t block_store_landing_pad(struct block_store *store, struct code_image *image,
				 uint64_t address)
{
	block_store_lock(store);

	uint64_t landing_pad = image_landing_pad(image, address);

	block_store_unlock(store);
	return landing_pad;
}

struct code_place block_store_locate(struct block_store *store, uint32_t space, uint64_t address,
				     uint64_t time)
{
	space = space_holding(space, address);

	const struct mapping *mapping = address_space_find(&store->recording->spaces.items[space],
							   address, time, &(struct period){0});

	if (!mapping)
		return (struct code_place){.address = address};
	block_store_lock(store);

	const struct code_image *image = image_set_open(store->images, mapping->file);

	block_store_unlock(store);
	return image_place(image, address_in_image(image, mapping, space, address));
}

int block_count_before(const struct block *block, uint64_t address)
{
	uint64_t start = block->address;

	for (int count = 0; count < block->count && start <= address; count++) {
		if (start == address)
			return count;
		start += block->data[count];
	}
	return -1;
}
