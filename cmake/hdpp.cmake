# hdpp_enable(<target> [OPTIONS <option>...])
#
# Builds the target's CUDA sources through hdpp with these options, and again whenever they or hdpp change.
# If hdpp is already the target's CUDA launcher, its options stay and come first. A ccache or sccache stays, behind hdpp.
# HDPP_EXECUTABLE names hdpp if it is not on PATH. `hdpp cmake` prints this file.

include_guard(GLOBAL)

function(hdpp_enable target)
  if(ARGC GREATER 1 AND NOT "${ARGV1}" STREQUAL "OPTIONS")
    message(FATAL_ERROR "hdpp_enable: `${ARGV1}` must follow OPTIONS")
  endif()
  find_program(HDPP_EXECUTABLE hdpp REQUIRED DOC "The hdpp program")

  # A list cannot hold every `;` and `[`, so the options go through a file, one on each line.
  set(options "")
  set(index 2)
  while(index LESS ARGC)
    string(APPEND options "${ARGV${index}}\n")
    math(EXPR index "${index} + 1")
  endwhile()
  string(SHA1 stamp "${options}")
  set(file "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/hdpp-${stamp}.options")
  file(GENERATE OUTPUT "${file}" CONTENT "${options}")

  get_property(launcher TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER)
  set(cache "${launcher}")
  list(FILTER cache INCLUDE REGEX "^([^-].*/)?s?ccache$")
  set(earlier "${launcher}")
  list(FILTER earlier EXCLUDE REGEX "^([^-].*/)?s?ccache$|^@.*/hdpp-[0-9a-f]+\\.options$")
  list(POP_FRONT earlier program)
  if(program AND NOT program MATCHES "(^|/)hdpp$" AND NOT program STREQUAL HDPP_EXECUTABLE)
    message(FATAL_ERROR "hdpp_enable: ${target} has the launcher `${launcher}`, which is neither ccache nor sccache")
  endif()
  set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER "${HDPP_EXECUTABLE}" ${earlier} "@${file}" ${cache})

  # CMake gives the device link no launcher, and only hdpp can say why a function is missing there.
  foreach(rule CMAKE_CUDA_DEVICE_LINK_EXECUTABLE CMAKE_CUDA_DEVICE_LINK_LIBRARY)
    if(${rule} MATCHES "^<CMAKE_CUDA_COMPILER>" AND CMAKE_CUDA_COMPILER MATCHES "/nvcc$")
      set(${rule} "\"${HDPP_EXECUTABLE}\" ${${rule}}" PARENT_SCOPE)
    endif()
  endforeach()

  # Make does not notice a new launcher, but it does notice a new definition.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${HDPP_EXECUTABLE}")
  get_property(digest GLOBAL PROPERTY "hdpp ${HDPP_EXECUTABLE}")
  if(NOT digest)
    file(SHA1 "${HDPP_EXECUTABLE}" digest)
    set_property(GLOBAL PROPERTY "hdpp ${HDPP_EXECUTABLE}" ${digest})
  endif()
  string(SHA1 stamp "${digest};${earlier};${stamp}")
  # compile_commands.json shows no launcher, so the tools that read it find the options by this definition.
  list(JOIN earlier "\n" lines)
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/CMakeFiles/hdpp-${stamp}.options" CONTENT "${lines}\n${options}")
  target_compile_definitions(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:HDPP_STAMP_${stamp}>")
endfunction()
