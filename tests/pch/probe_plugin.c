/* Uses the parts of the interface that the example does not, and can be built with faults. */
#include <hdpp/plugin.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef ABI
#define ABI HDPP_PLUGIN_ABI
#endif

typedef struct { const hdpp_api *api; unsigned next; } probe;

static int next(void *state, hdpp_context *context) {
  probe *self = state;
  char text[16];
  self->api->emit(context, text, (size_t)sprintf(text, "%u", self->next++));
  return HDPP_CONSUMED;
}

static int open_region(void *state, hdpp_context *context) {
  ((probe *)state)->api->force_begin(context);
  return HDPP_CONSUMED;
}

static int close_region(void *state, hdpp_context *context) {
  const hdpp_api *api = ((probe *)state)->api;
  if (!api->force_end(context)) api->report(context, HDPP_ERROR, api->location(context), "nothing to close");
  return HDPP_CONSUMED;
}

/* Takes the rest of the namespace: says what it sees, and passes the pragma on. */
static int describe(void *state, hdpp_context *context) {
  const hdpp_api *api = ((probe *)state)->api;
  const hdpp_token *written = api->operand(context, 0, 1), *expanded = api->operand(context, 1, 1);
  char text[128];
  snprintf(text, sizeof text, "%s is %s (kind %u) at depth %zu", written->text, expanded->text, expanded->kind, api->force_depth(context));
  api->report(context, HDPP_WARNING, written->location, text);
  api->report(context, HDPP_NOTE, 0x7fffffff12345678, "a place that does not exist is none");
  return HDPP_PASSED;
}

static void *create(const hdpp_api *api, hdpp_context *context, const char *argument) {
  probe *self = malloc(sizeof *self);
  *self = (probe){api, (unsigned)atoi(argument)};
  api->add_pragma(context, "probe next", next);
  api->add_pragma(context, "probe open", open_region);
  api->add_pragma(context, "probe close", close_region);
  api->add_pragma(context, "probe", describe);
  if (api->add_pragma(context, "once", next) || api->emit(context, "x", 1)) abort();
  return self;
}

/* It has no `save`: it forgets its counter. */
const hdpp_plugin *hdpp_plugin_entry(void) {
  /* It has the size that the structure had before it gained `check`, so what follows must not be read. */
  static const hdpp_plugin plugin = {
      ABI, offsetof(hdpp_plugin, check), "probe", create, free, NULL, NULL, (void (*)(void *, hdpp_context *, const hdpp_entity *))abort};
  return &plugin;
}
