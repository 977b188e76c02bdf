#include "utils/reader/read_ahead.h"

#define ORDERS 16
#define FEWEST_EVENTS 8192

enum order_state {
	ORDER_FREE,
	ORDER_WAITING,
	ORDER_LOADING,
	ORDER_LOADED,
	ORDER_FAILED,
};

struct order {
	enum order_state state;
	struct trace_chunk chunk;
	struct chunk_data data;
};

struct read_ahead {
	const struct trace *trace;
	pthread_t thread;
	bool has_thread;
	pthread_mutex_t lock; /* for the states and `is_ending` */
	pthread_cond_t changed;
	bool is_ending;
	struct order orders[ORDERS];
};

struct read_ahead *read_ahead_create(const struct trace *trace)
{
	struct read_ahead *ahead = xcalloc(1, sizeof(*ahead));

	ahead->trace = trace;
	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	return ahead;
}

void read_ahead_destroy(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->lock);
	ahead->is_ending = true;
	pthread_mutex_unlock(&ahead->lock);
	pthread_cond_signal(&ahead->changed);
	if (ahead->has_thread)
		pthread_join(ahead->thread, NULL);
	for (size_t i = 0; i < ORDERS; i++)
		chunk_data_deinit(&ahead->orders[i].data);
	pthread_cond_destroy(&ahead->changed);
	pthread_mutex_destroy(&ahead->lock);
	free(ahead);
}

static struct order *find_order(struct read_ahead *ahead, enum order_state state)
{
	for (size_t i = 0; i < ORDERS; i++)
		if (ahead->orders[i].state == state)
			return &ahead->orders[i];
	return NULL;
}

static void *serve(void *context)
{
	struct read_ahead *ahead = context;
	struct chunk_loader loader = {0};

	pthread_mutex_lock(&ahead->lock);
	while (!ahead->is_ending) {
		struct order *order = find_order(ahead, ORDER_WAITING);

		if (!order) {
			pthread_cond_wait(&ahead->changed, &ahead->lock);
			continue;
		}
		order->state = ORDER_LOADING;
		pthread_mutex_unlock(&ahead->lock);
		bool is_loaded = chunk_load(&loader, ahead->trace, &order->chunk, &order->data);
		pthread_mutex_lock(&ahead->lock);
		order->state = is_loaded ? ORDER_LOADED : ORDER_FAILED;
		pthread_cond_signal(&ahead->changed);
	}
	pthread_mutex_unlock(&ahead->lock);
	chunk_loader_deinit(&loader);
	return NULL;
}

struct order *read_ahead_order(struct read_ahead *ahead, const struct trace_chunk *chunk)
{
	if (chunk->event_count < FEWEST_EVENTS)
		return NULL;
	if (!ahead->has_thread)
		ahead->has_thread = start_helper_thread(&ahead->thread, serve, ahead);

	pthread_mutex_lock(&ahead->lock);
	struct order *order = find_order(ahead, ORDER_FREE);
	if (order) {
		order->chunk = *chunk;
		order->state = ORDER_WAITING;
	}
	pthread_mutex_unlock(&ahead->lock);
	pthread_cond_signal(&ahead->changed);
	return order;
}

/* An order that has not been begun is not waited for: the other core may be busy. */
static bool end_order(struct read_ahead *ahead, struct order *order)
{
	pthread_mutex_lock(&ahead->lock);
	while (order->state == ORDER_LOADING)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	bool is_loaded = order->state == ORDER_LOADED;
	order->state = ORDER_FREE;
	pthread_mutex_unlock(&ahead->lock);
	return is_loaded;
}

bool read_ahead_take(struct read_ahead *ahead, struct order *order, struct chunk_data *data)
{
	if (!order || !end_order(ahead, order))
		return false;
	struct chunk_data spent = *data;

	*data = order->data;
	order->data = spent;
	return true;
}

void read_ahead_cancel(struct read_ahead *ahead, struct order *order)
{
	if (order)
		end_order(ahead, order);
}
