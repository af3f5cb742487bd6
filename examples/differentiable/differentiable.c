/* A kernel marked [[autodiff::differentiable]] cannot hand derivatives back through a parameter that is passed by value.
 * So each parameter that holds a floating-point number, however deep, must be marked [[autodiff::no_diff]]. */
#include <hdpp/plugin.h>
#include <string.h>

static int has_attribute(const hdpp_entity *entity, const char *name) {
  for (size_t i = 0; i < entity->attribute_count; i++)
    if (!strcmp(entity->attributes[i], name)) return 1;
  return 0;
}

/* The first floating-point part that is not marked. Pointers are not followed. */
static const hdpp_entity *differentiable_part(const hdpp_api *api, hdpp_context *context, const hdpp_entity *entity) {
  if (has_attribute(entity, "no_diff")) return NULL;
  if (entity->kind == HDPP_FLOATING) return entity;
  if (entity->kind != HDPP_CLASS && entity->kind != HDPP_ARRAY) return NULL;
  const hdpp_entity *part, *found = NULL;
  for (size_t i = 0; !found && (part = api->part(context, entity, i)); i++) found = differentiable_part(api, context, part);
  return found;
}

static void check(void *state, hdpp_context *context, const hdpp_entity *function) {
  const hdpp_api *api = state;
  if (function->kind != HDPP_KERNEL || !has_attribute(function, "differentiable")) return;
  const hdpp_entity *parameter;
  for (size_t i = 0; (parameter = api->part(context, function, i)); i++) {
    const hdpp_entity *part = differentiable_part(api, context, parameter);
    if (!part) continue;
    api->report(context, HDPP_ERROR, parameter->location, "a differentiable kernel needs `no_diff` on this parameter");
    if (part != parameter) api->report(context, HDPP_NOTE, part->location, "this member is differentiable");
  }
}

/* The interface is all the state that there is. */
static void *create(const hdpp_api *api, hdpp_context *context, const char *argument) {
  (void)argument;
  if (api->size < sizeof *api) api->report(context, HDPP_ERROR, HDPP_NO_LOCATION, "it needs a newer hdpp");
  return (void *)api;
}

const hdpp_plugin *hdpp_plugin_entry(void) {
  static const hdpp_plugin plugin = {
      .abi = HDPP_PLUGIN_ABI, .size = sizeof plugin, .name = "differentiable", .create = create, .check = check};
  return &plugin;
}
