# The shared libraries, and what `make install` installs.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Exports only the functions that include/bergy/ marks. To keep the rest private, libbergy-sql holds
# its own copy of libbergy's code. Neither can be unloaded, since their threads may be running.
function(bergy_shared_library target name description)
  set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
  list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)
  add_library(${target} SHARED ${objects})
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" LINKER:-Bsymbolic
                      LINKER:--no-undefined LINKER:-z,nodelete)
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${name}
                        VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS "${exports}")
  install(TARGETS ${target} EXPORT bergy)

  file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

bergy_shared_library(bergy_shared bergy "Apache Iceberg metadata, scan planning and commits"
                     bergy_core)
bergy_shared_library(bergy_sql_shared bergy-sql "SQL and Arrow streams over Apache Iceberg tables"
                     bergy_sql bergy_core)

# DuckDB goes in a folder of ours, so that it replaces no other copy. Every installed path is
# relative, so the whole prefix can move.
file(REAL_PATH "${DUCKDB_LIBRARY}" duckdb_file)
install(FILES "${duckdb_file}" DESTINATION ${CMAKE_INSTALL_LIBDIR}/bergy RENAME libduckdb.so)
install(FILES "${duckdb_root}/LICENSE" DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME LICENSE.duckdb
        OPTIONAL)
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
install(TARGETS bergy)

# Left to itself, CMake ends a built file's RUNPATH with a colon, which makes the loader take
# libraries from the current folder. A wheel's build tree is never run.
function(bergy_runpath target destination runpath)
  if(SKBUILD)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "${runpath}")
    return()
  endif()
  set(built "${duckdb_folder}:${runpath}")
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${built}")
  install(CODE "
    set(folder \"${destination}\")
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}/\")
    file(RPATH_CHANGE FILE \"\$ENV{DESTDIR}\${folder}/$<TARGET_FILE_NAME:${target}>\"
         OLD_RPATH \"${built}\" NEW_RPATH \"${runpath}\")")
endfunction()

bergy_runpath(bergy ${CMAKE_INSTALL_BINDIR} "$ORIGIN/${bin_to_lib}/bergy")
bergy_runpath(bergy_sql_shared ${CMAKE_INSTALL_LIBDIR} "$ORIGIN/bergy")
set_target_properties(bergy_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

install(DIRECTORY include/bergy TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bergy)
install(EXPORT bergy NAMESPACE bergy:: FILE bergy-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(bergy-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/bergy-config-version.cmake" DESTINATION ${package_folder})

# These only give the linter the examples' compile commands. `make examples` builds them.
add_library(examples OBJECT EXCLUDE_FROM_ALL examples/copy.c examples/plan.c)
target_include_directories(examples PRIVATE include)
