#define FROM_SYSTEM system_token
second __FILE__
#if __has_include_next(<layered.h>)
third
#endif
