# hdpp_enable(<target> [OPTIONS <option>...])
#
# Builds the target's CUDA sources through hdpp with these options, and again whenever they or hdpp change.
# A ccache or sccache that is already the target's CUDA launcher stays, behind hdpp.
# HDPP_EXECUTABLE names hdpp if it is not on PATH. `hdpp cmake` prints this file.

include_guard(GLOBAL)

function(hdpp_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hdpp_enable: `${arg_UNPARSED_ARGUMENTS}` must follow OPTIONS")
  endif()
  find_program(HDPP_EXECUTABLE hdpp REQUIRED DOC "The hdpp program")

  get_property(launcher TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER)
  set(cache "${launcher}")
  list(FILTER cache INCLUDE REGEX "^([^-].*/)?s?ccache$")
  if(NOT "${launcher}" STREQUAL "${cache}" AND NOT launcher MATCHES "^([^;]*/)?hdpp(;|$)")
    message(FATAL_ERROR "hdpp_enable: ${target} has the launcher `${launcher}`, which is neither ccache nor sccache")
  endif()
  set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER "${HDPP_EXECUTABLE}" ${arg_OPTIONS} ${cache})

  # Make does not notice a new launcher, and no generator notices a new hdpp. All of them notice a new definition.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${HDPP_EXECUTABLE}")
  get_property(digest GLOBAL PROPERTY "hdpp ${HDPP_EXECUTABLE}")
  if(NOT digest)
    file(SHA1 "${HDPP_EXECUTABLE}" digest)
    set_property(GLOBAL PROPERTY "hdpp ${HDPP_EXECUTABLE}" ${digest})
  endif()
  string(SHA1 stamp "${digest};${arg_OPTIONS}")
  target_compile_definitions(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:HDPP_STAMP_${stamp}>")
endfunction()
