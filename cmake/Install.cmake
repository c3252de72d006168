# The plugin and the tool find each other by relative paths, so these folder names are fixed
# and an installation can be moved.
install(DIRECTORY configs examples DESTINATION share/optsched)
set(linkers "${PROJECT_BINARY_DIR}/lib/optsched")
file(MAKE_DIRECTORY "${linkers}")
foreach(name ld ld.bfd ld.gold ld.mold ld.lld ld.lld-18 ld.lld-19 ld.lld-20 ld.lld-21 ld.lld-22)
  file(CREATE_LINK ../../bin/optsched "${linkers}/${name}" SYMBOLIC)
endforeach()
install(DIRECTORY "${linkers}" DESTINATION lib)
install(DIRECTORY docs DESTINATION share/doc/optsched)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/optsched)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(OptSchedConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/OptSchedConfig.cmake "${PROJECT_BINARY_DIR}/OptSchedConfigVersion.cmake"
        DESTINATION lib/cmake/OptSched)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME optsched)
set(CPACK_PACKAGE_CONTACT "The OptSched project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-${LLVM_VERSION_MAJOR}, binutils")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ocl-icd-libopencl1)
include(CPack)
