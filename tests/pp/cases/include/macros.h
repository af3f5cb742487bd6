#define FROM_MACROS 1
dropped
