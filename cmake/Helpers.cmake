# Adds a static library made of every source file in a folder of lib/.
function(optsched_add_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/${name}/*.cpp")
  add_library(OptSched${name} STATIC ${sources})
  target_include_directories(OptSched${name} PUBLIC "${PROJECT_SOURCE_DIR}/include"
                             PRIVATE "${PROJECT_SOURCE_DIR}/lib")
  target_link_libraries(OptSched${name} PUBLIC ${ARGN})
endfunction()

# Compiles the given text files into `target` as the string `optsched::name`.
function(optsched_embed target name)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  set(script "${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DNAME=${name}"
            "-DSOURCES=${ARGN}" -P "${script}"
    DEPENDS ${ARGN} "${script}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()

# Adds the plugin, for the LLVM whose headers are in `includes`. Of LLVM it links
# only the demangler: the compiler that loads it provides the other symbols.
function(optsched_add_plugin name includes assertions)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/Plugin/*.cpp")
  add_library(${name}Objects OBJECT ${sources})
  target_include_directories(${name}Objects PRIVATE "${PROJECT_SOURCE_DIR}/lib/Plugin")
  target_include_directories(${name}Objects SYSTEM PRIVATE ${includes})
  target_link_libraries(${name}Objects PRIVATE OptSchedCore)
  # The layout of LLVM's classes depends on NDEBUG, whatever our build type is.
  # Without RTTI the plugin loads whether or not that LLVM has it.
  target_compile_options(
    ${name}Objects PRIVATE $<IF:$<BOOL:${assertions}>,-UNDEBUG,-DNDEBUG> -fno-rtti)

  # With LLVM's symbols weak, another LLVM version can load the plugin far enough
  # to be told that it is the wrong one.
  set(weakened "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
  add_custom_command(
    OUTPUT "${weakened}"
    COMMAND "${CMAKE_LINKER}" -r $<TARGET_OBJECTS:${name}Objects> -o "${weakened}"
    COMMAND "${CMAKE_OBJCOPY}" --wildcard --weaken-symbol=_ZN4llvm*
            --weaken-symbol=_ZNK4llvm* --weaken-symbol=_ZTVN4llvm* "${weakened}"
    DEPENDS ${name}Objects $<TARGET_OBJECTS:${name}Objects>
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name} MODULE "${weakened}")
  set_target_properties(${name} PROPERTIES PREFIX "" LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PRIVATE OptSchedCore)
  # Threads and registered callbacks outlive any dlclose().
  target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
  install(TARGETS ${name} DESTINATION lib)
endfunction()
