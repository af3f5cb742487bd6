/* Lists that headers add to, and that one place expands: say, every type that a kernel is instantiated for.
 *
 *   #pragma list add NAME TOKENS     appends the macro-expanded tokens, and defines NAME_COUNT
 *   #pragma list each NAME MACRO     emits MACRO(item) for each item
 *
 * The state is one block of null-terminated strings, a list's name and an item in turn, so it is stored as it is. */
#include <hdpp/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const hdpp_api *api;
  char *entries;
  size_t size;
} lists;

static void append(lists *self, const void *bytes, size_t length) {
  self->entries = realloc(self->entries, self->size + length + 1);
  if (!self->entries) abort();
  memcpy(self->entries + self->size, bytes, length);
  self->size += length;
}

/* The first item of `list` after `item`, or from the start if that is null. */
static const char *next_item(const lists *self, const char *list, const char *item) {
  size_t at = item ? (size_t)(item - self->entries) + strlen(item) + 1 : 0;
  while (at < self->size) {
    const char *name = self->entries + at;
    item = name + strlen(name) + 1;
    if (strcmp(name, list) == 0) return item;
    at = (size_t)(item - self->entries) + strlen(item) + 1;
  }
  return NULL;
}

static const char *identifier(const lists *self, hdpp_context *context, size_t index, const char *complaint) {
  const hdpp_token *token = self->api->operand(context, 0, index);
  if (token && token->kind == HDPP_IDENTIFIER) return token->text;
  self->api->report(context, HDPP_ERROR, token ? token->location : self->api->location(context), complaint);
  return NULL;
}

static int add(void *state, hdpp_context *context) {
  lists *self = state;
  const char *list = identifier(self, context, 0, "expected a list's name");
  if (!list) return HDPP_CONSUMED;
  append(self, list, strlen(list) + 1);
  const hdpp_token *token;
  for (size_t index = 1; (token = self->api->operand(context, 1, index)); ++index) {
    append(self, " ", 1);
    append(self, token->text, strlen(token->text));
  }
  append(self, "", 1);

  size_t count = 0;
  for (const char *item = NULL; (item = next_item(self, list, item));) ++count;
  char *definition = malloc(strlen(list) + 32);
  if (!definition) abort();
  sprintf(definition, "%s_COUNT", list);
  self->api->undefine(context, definition);
  sprintf(definition, "%s_COUNT %zu", list, count);
  self->api->define(context, definition);
  free(definition);
  return HDPP_CONSUMED;
}

static int each(void *state, hdpp_context *context) {
  lists *self = state;
  const char *list = identifier(self, context, 0, "expected a list's name");
  const char *macro = list ? identifier(self, context, 1, "expected a macro's name") : NULL;
  if (!macro) return HDPP_CONSUMED;
  if (!next_item(self, list, NULL)) self->api->report(context, HDPP_WARNING, self->api->location(context), "this list is empty");
  for (const char *item = NULL; (item = next_item(self, list, item));) {
    const char *parts[] = {macro, "(", item, ")"};
    for (size_t i = 0; i < 4; ++i) self->api->emit(context, parts[i], strlen(parts[i]));
  }
  return HDPP_CONSUMED;
}

static void *create(const hdpp_api *api, hdpp_context *context, const char *argument) {
  if (*argument) api->report(context, HDPP_ERROR, HDPP_NO_LOCATION, "it takes no argument");
  lists *self = calloc(1, sizeof *self);
  if (!self) abort();
  self->api = api;
  api->add_pragma(context, "list add", add);
  api->add_pragma(context, "list each", each);
  return self;
}

static void destroy(void *state) {
  free(((lists *)state)->entries);
  free(state);
}

static void save(void *state, hdpp_context *context) {
  const lists *self = state;
  self->api->write(context, self->entries, self->size);
}

static int restore(void *state, const void *bytes, size_t length) {
  append(state, bytes, length);
  return 1;
}

const hdpp_plugin *hdpp_plugin_entry(void) {
  static const hdpp_plugin plugin = {HDPP_PLUGIN_ABI, sizeof plugin, "lists", create, destroy, save, restore, NULL};
  return &plugin;
}
