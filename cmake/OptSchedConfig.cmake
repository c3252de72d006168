# find_package(OptSched) defines
#
#   optsched_enable(<target> [CONFIG <folder>] [SET <KEY=VALUE>...])
#
# which compiles the target's C, C++, HIP and Fortran sources with the plugin. Editing the
# folder's files rebuilds them. A compiler that cannot load the plugin is left alone, with a
# warning. OPTSCHED_SET, a list of KEY=VALUE, overrides the settings of every target.

get_filename_component(OptSched_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(OptSched_EXECUTABLE "${OptSched_PREFIX}/bin/optsched" CACHE INTERNAL "")
set(OPTSCHED_SET "" CACHE STRING "OptSched settings for every target, as a list of KEY=VALUE")

function(_optsched_enable_language target language)
  set(compiler "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
  if(NOT compiler MATCHES "^(Clang|LLVMFlang) ([0-9]+)")
    message(WARNING "OptSched needs clang or flang, but the ${language} compiler is ${compiler}")
    return()
  endif()
  set(command "${OptSched_EXECUTABLE}" flags --lines --llvm ${CMAKE_MATCH_2} ${ARGN})
  if(language STREQUAL "Fortran")
    list(APPEND command --fortran)
  endif()
  execute_process(COMMAND ${command} WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
                  RESULT_VARIABLE failed OUTPUT_VARIABLE flags
                  ERROR_VARIABLE complaint OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(complaint AND (NOT failed OR complaint MATCHES "there is no plugin"))
    message(WARNING "${complaint}")
  elseif(failed)
    message(FATAL_ERROR "${complaint}")
  endif()
  if(failed)
    return()
  endif()
  # As one SHELL: option, or CMake would merge the repeated -mllvm.
  string(REPLACE "\n" "\" \"" flags "${flags}")
  string(REPLACE ">" "$<ANGLE-R>" flags "${flags}")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:SHELL:\"${flags}\">")
endfunction()

function(optsched_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" CONFIG SET)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "optsched_enable: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  list(APPEND arg_SET ${OPTSCHED_SET})
  list(TRANSFORM arg_SET PREPEND "--set=" OUTPUT_VARIABLE options)
  if(arg_CONFIG)
    get_filename_component(folder "${arg_CONFIG}" ABSOLUTE)
    list(APPEND options "--cfg=${folder}")
  elseif(NOT "$ENV{OPTSCHED_CFG}" STREQUAL "")
    get_filename_component(folder "$ENV{OPTSCHED_CFG}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  else()
    set(folder "$ENV{HOME}/.optsched-cfg")
  endif()
  # The flags hold the settings, so an edit must print them anew.
  file(GLOB files CONFIGURE_DEPENDS "${folder}/*.ini" "${folder}/*.cfg")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  get_target_property(lto ${target} INTERPROCEDURAL_OPTIMIZATION)
  get_target_property(typed_lto ${target} INTERPROCEDURAL_OPTIMIZATION_${type})
  if(lto OR typed_lto)
    message(WARNING "${target} uses LTO, so the linker generates its code. Link with the flags of "
                    "`optsched flags --link`, and put settings in OPTSCHED_CFG or OPTSCHED_OPTIONS.")
  endif()
  foreach(language C CXX HIP Fortran)
    if(CMAKE_${language}_COMPILER_LOADED)
      _optsched_enable_language(${target} ${language} ${options})
    endif()
  endforeach()
endfunction()
