# Run as a script. Writes OUTPUT, with a digest of the files in SOURCES.
foreach(source IN LISTS SOURCES)
  file(SHA256 "${source}" digest)
  string(APPEND digests "${digest}")
endforeach()
string(SHA256 digests "${digests}")
string(SUBSTRING "${digests}" 0 12 SOURCE_DIGEST)
configure_file("${CMAKE_CURRENT_LIST_DIR}/Version.cpp.in" "${OUTPUT}" @ONLY)
file(TOUCH "${OUTPUT}")
