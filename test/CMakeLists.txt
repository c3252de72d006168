find_package(GTest REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE OptSchedService OptSchedCuda OptSchedOpenCl
                                         GTest::gtest_main)
target_compile_definitions(unit-tests PRIVATE "INPUTS=\"${CMAKE_CURRENT_SOURCE_DIR}/Inputs\"")
add_test(NAME unit COMMAND unit-tests)

# Without libFuzzer the target is still compiled, so that it cannot rot.
if(OPTSCHED_SANITIZE MATCHES "fuzzer")
  add_executable(fuzz-parsers fuzz/FuzzParsers.cpp)
  target_link_options(fuzz-parsers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz-parsers OBJECT fuzz/FuzzParsers.cpp)
endif()
target_link_libraries(fuzz-parsers PRIVATE OptSchedService)

if(NOT OPTSCHED_PLUGIN)
  return()
endif()

add_executable(fake-server fakes/FakeServer.cpp)
target_link_libraries(fake-server PRIVATE OptSchedService)
add_library(FakeFork MODULE fakes/FakeFork.cpp)
add_library(FakeMachine MODULE fakes/FakeMachine.cpp)
add_library(FakeIcd MODULE fakes/FakeIcd.cpp)
target_include_directories(FakeIcd PRIVATE "${OPENCL_INCLUDE_DIR}")
set_target_properties(FakeFork FakeIcd FakeMachine PROPERTIES PREFIX "")

add_test(NAME lit COMMAND python3 "${LLVM_INSTALL_PREFIX}/build/utils/lit/lit.py" -sv
                          "-Dbuild=${PROJECT_BINARY_DIR}" "-Dllvm=${LLVM_VERSION_MAJOR}"
                          "${CMAKE_CURRENT_SOURCE_DIR}")
