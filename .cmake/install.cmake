include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/graft)
install(DIRECTORY include/graft TYPE INCLUDE)
install(TARGETS graft EXPORT graft-targets)
install(EXPORT graft-targets NAMESPACE graft:: DESTINATION ${package_folder})
write_basic_package_version_file(graft-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES .cmake/graft-config.cmake .cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/graft-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(.cmake/graft.pc.in graft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/graft.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/graft)
if(GRAFT_BUILD_CLI)
  install(TARGETS graft-cli)
  install(TARGETS graft-compiled graft-command EXPORT graft-targets)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
