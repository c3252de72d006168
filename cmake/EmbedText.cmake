# Run as a script. Writes OUTPUT, a C++ file in which the string `optsched::NAME`
# holds the files in SOURCES end to end, less their project #include lines.
foreach(source IN LISTS SOURCES)
  file(READ "${source}" text)
  string(REGEX REPLACE "#include \"optsched/[^\n]*" "" text "${text}")
  string(APPEND joined "${text}")
endforeach()
file(WRITE "${OUTPUT}" "namespace optsched {
extern const char *const ${NAME} = R\"embedded(${joined})embedded\";
} // namespace optsched
")
