# What is installed, and the packages that describe it.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/perfhist)

install(DIRECTORY include/perfhist TYPE INCLUDE)
set_target_properties(perfhist_core PROPERTIES EXPORT_NAME core)
install(TARGETS perfhist_core EXPORT perfhist-cxx INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

if(NOT PERFHIST_CORE_ONLY)
  set_target_properties(perfhist_io PROPERTIES EXPORT_NAME io)
  set_target_properties(perfhist_static PROPERTIES EXPORT_NAME static)
  set_target_properties(perfhist_compiled PROPERTIES EXPORT_NAME compiled)
  install(TARGETS perfhist_compiled perfhist_io perfhist_static EXPORT perfhist-cxx
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(TARGETS perfhist EXPORT perfhist-c INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT perfhist-c NAMESPACE perfhist:: DESTINATION ${package_dir})

  # Listed as libraries and not as packages, so that a user of the shared library needs none of their files.
  # Abseil's are those of the copy that we were built with, which a host may have chosen.
  find_package(PkgConfig REQUIRED)
  set(search_path "$ENV{PKG_CONFIG_PATH}")
  if(absl_DIR)
    cmake_path(SET abseil_pc NORMALIZE "${absl_DIR}/../../pkgconfig")
    set(ENV{PKG_CONFIG_PATH} "${abseil_pc}:${search_path}")
  endif()
  pkg_check_modules(PERFHIST_ABSEIL QUIET absl_hash absl_strings)
  set(ENV{PKG_CONFIG_PATH} "${search_path}")
  set(private_libraries ${PERFHIST_ABSEIL_LDFLAGS} ${PERFHIST_LIBRARIES_LDFLAGS} -lpcre2-8 -lstdc++ -lm)
  if(PERFHIST_ELF)
    list(APPEND private_libraries -liberty -Wl,--exclude-libs,libiberty.a)
  endif()
  list(JOIN private_libraries " " private_libraries)
  file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/perfhist.pc.in perfhist.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/perfhist.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

install(EXPORT perfhist-cxx NAMESPACE perfhist:: DESTINATION ${package_dir})
write_basic_package_version_file(perfhist-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/perfhist-config.cmake cmake/perfhist-pcre2.cmake ${PROJECT_BINARY_DIR}/perfhist-config-version.cmake
        DESTINATION ${package_dir})

if(TARGET cpu_profiler)
  install(TARGETS cpu_profiler heap_profiler LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/perfhist)
endif()

if(TARGET perfhist_cli)
  install(TARGETS perfhist_cli)
  install(FILES ${PROJECT_BINARY_DIR}/examples/cli/perfhist.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
  install(FILES examples/cli/completion.sh RENAME perfhist DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The perfhist developers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libzydis4.0, libcapstone4")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libabsl-dev, libpcre2-dev, linux-perf")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Histograms, call trees, hot streams and comparisons of profiles.")
  include(CPack)
endif()
