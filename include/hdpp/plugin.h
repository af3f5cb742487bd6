/* The interface of hdpp's plugins. docs/plugins.md is the guide.
 *
 * It only grows: structures gain members at their end, and each says its own size. HDPP_PLUGIN_ABI changes
 * only if that promise were ever broken. Text is UTF-8; hdpp copies whatever it is given. */
#ifndef HDPP_PLUGIN_H
#define HDPP_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HDPP_PLUGIN_ABI 1

/* Stands for one call from hdpp into the plugin, and is valid until that call returns. */
typedef struct hdpp_context hdpp_context;

/* A place in the source. hdpp gives these out; they stay valid across a snapshot. */
typedef uint64_t hdpp_location;
#define HDPP_NO_LOCATION UINT64_MAX

enum { HDPP_IDENTIFIER = 1, HDPP_NUMBER, HDPP_CHARACTER, HDPP_STRING, HDPP_PUNCTUATOR, HDPP_OTHER };
enum { HDPP_NOTE, HDPP_WARNING, HDPP_ERROR };
/* What a handler returns: the pragma is done with, or goes on to the compiler. */
enum { HDPP_CONSUMED, HDPP_PASSED };

typedef struct hdpp_token {
  const char *text; /* Ends in a null byte. */
  size_t length;
  hdpp_location location;
  uint32_t kind;
  uint32_t follows_space;
} hdpp_token;

enum { HDPP_HOST = 1, HDPP_DEVICE, HDPP_HOST_DEVICE, HDPP_KERNEL };
enum { HDPP_OTHER_TYPE, HDPP_INTEGER, HDPP_FLOATING, HDPP_ENUM, HDPP_POINTER, HDPP_REFERENCE, HDPP_ARRAY, HDPP_CLASS };

/* A function, or a part of one: a parameter, a base, a field, or what a pointer, reference or array is of. */
typedef struct hdpp_entity {
  size_t size;
  const char *name; /* Qualified for a function; empty if there is none. */
  const char *type; /* For a function, that of its result. */
  uint32_t kind;    /* For a function, its target; otherwise the kind of its type. */
  hdpp_location location;
  size_t attribute_count;
  const char *const *attributes; /* Their names, without a namespace and without the underscores of `__pure__`. */
} hdpp_entity;

typedef int (*hdpp_handler)(void *state, hdpp_context *context);

/* What hdpp offers. A function that returns int gives 0 on failure, or if it is called at the wrong time. */
typedef struct hdpp_api {
  size_t size;

  /* In `create`. `name` is the pragma's words, such as "acme unroll"; a namespace alone takes all the
   * pragmas in it that have no handler of their own. Fails if the name is taken. */
  int (*add_pragma)(hdpp_context *, const char *name, hdpp_handler);

  /* In `create`, in a handler and in `check`. An error in `create` stops hdpp. */
  int (*report)(hdpp_context *, int severity, hdpp_location, const char *message);

  /* In a handler. */
  hdpp_location (*location)(hdpp_context *);
  /* The token at `index` after the pragma's name, macro-expanded or not; null past the end. */
  const hdpp_token *(*operand)(hdpp_context *, int expanded, size_t index);
  /* Puts the tokens of `text` where the pragma stands. Macros in them are expanded. */
  int (*emit)(hdpp_context *, const char *text, size_t length);
  /* `definition` is what would follow `#define`. */
  int (*define)(hdpp_context *, const char *definition);
  int (*undefine)(hdpp_context *, const char *name);
  /* Open and close a force_cuda_host_device region. Closing fails if none is open. */
  int (*force_begin)(hdpp_context *);
  int (*force_end)(hdpp_context *);
  size_t (*force_depth)(hdpp_context *);

  /* In `save`: appends to the stored state. */
  int (*write)(hdpp_context *, const void *bytes, size_t length);

  /* In `check`: the function's parameter at `index`, or that part of another entity's type; null past the end. A class
   * has its bases and then its fields, and a pointer, reference or array has one part. Types may be recursive. */
  const hdpp_entity *(*part)(hdpp_context *, const hdpp_entity *, size_t index);
} hdpp_api;

/* What a plugin offers. Each pass over a file has a state of its own, and one process may hold several,
 * so keep nothing that changes in globals. All functions but `create` may be null. */
typedef struct hdpp_plugin {
  uint32_t abi; /* HDPP_PLUGIN_ABI */
  uint32_t size; /* sizeof(hdpp_plugin) */
  const char *name;
  /* `argument` is what follows `=` in `--plugin LIB=ARG`, or "". `api` stays valid for good. */
  void *(*create)(const hdpp_api *api, hdpp_context *, const char *argument);
  void (*destroy)(void *state);
  /* Writes all that later pragmas depend on. The same state must give the same bytes. */
  void (*save)(void *state, hdpp_context *);
  /* Sets a state fresh from `create` to what `save` wrote. Returns 0 on failure. */
  int (*restore)(void *state, const void *bytes, size_t length);
  /* Under `hdpp check`, after preprocessing: visits each function of the user's files, and each instantiation. */
  void (*check)(void *state, hdpp_context *, const hdpp_entity *function);
} hdpp_plugin;

/* Each plugin defines this function. */
__attribute__((visibility("default"))) const hdpp_plugin *hdpp_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
