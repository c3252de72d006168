cmake_minimum_required(VERSION 3.24)
project(OptSched VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Instruction scheduling by search, as a plugin for stock LLVM")

option(OPTSCHED_PLUGIN "Build the plugin, which needs LLVM's headers" ON)
option(OPTSCHED_CUDA "Build the CUDA back end if nvcc is found" ON)
option(OPTSCHED_TESTS "Build the tests" OFF)
option(OPTSCHED_WERROR "Treat warnings as errors" OFF)
set(OPTSCHED_EXTRA_LLVM "" CACHE STRING "More LLVM versions to build OptSched-N.so for")
set(OPTSCHED_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
  # GCC 12 reports both of these falsely inside the standard library.
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict;-Wno-maybe-uninitialized>"
  "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${OPTSCHED_WERROR}>>:-Werror>")
if(OPTSCHED_SANITIZE)
  add_compile_options(-fsanitize=${OPTSCHED_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${OPTSCHED_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
set(LLVM_VERSION_MAJOR 0)
if(OPTSCHED_PLUGIN)
  find_package(LLVM CONFIG REQUIRED HINTS /usr/lib/llvm-19 /usr/lib/llvm-22)
  if(NOT LLVM_VERSION_MAJOR MATCHES "^(19|22)$")
    message(FATAL_ERROR "OptSched supports LLVM 19 and 22, but ${LLVM_DIR} is LLVM "
                        "${LLVM_VERSION_MAJOR}. Pass -DLLVM_DIR=<prefix>/lib/cmake/llvm.")
  endif()
endif()

include(cmake/Helpers.cmake)
add_subdirectory(lib)
add_subdirectory(cuda)
add_subdirectory(opencl)
add_subdirectory(tools/optsched)
include(cmake/Install.cmake)
if(OPTSCHED_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
