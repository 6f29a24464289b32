# The Python package: its extension module, and what a wheel holds beside python/bergy/.

if(SKBUILD)
  find_package(Python COMPONENTS Interpreter Development.Module)
  if(NOT Python_FOUND)
    message(FATAL_ERROR "Python's headers are missing. Run: sudo apt-get install python3-dev")
  endif()
  set(python_includes ${Python_INCLUDE_DIRS})
else()
  # The module keeps to the stable ABI, so these need not be the headers of the Python that tests it.
  pkg_check_modules(PYTHON REQUIRED python3>=3.10)
  set(python_includes ${PYTHON_INCLUDE_DIRS})
endif()

set(python_folder "${PROJECT_BINARY_DIR}/python/bergy")
add_library(bergy_python MODULE python/native/module.c python/native/rows.c)
target_compile_definitions(bergy_python PRIVATE Py_LIMITED_API=0x030A0000 PY_SSIZE_T_CLEAN)
target_include_directories(bergy_python PRIVATE include)
target_include_directories(bergy_python SYSTEM PRIVATE ${python_includes})
target_link_libraries(bergy_python PRIVATE bergy_sql_shared)
set_target_properties(bergy_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY "${python_folder}" INSTALL_RPATH "$ORIGIN/lib")

if(SKBUILD)
  # A wheel cannot hold symbolic links, so the library has one name.
  set_property(TARGET bergy_sql_shared PROPERTY VERSION)
  set_property(TARGET bergy_sql_shared PROPERTY SOVERSION)
  install(TARGETS bergy_python DESTINATION bergy COMPONENT python)
  install(TARGETS bergy DESTINATION bergy/bin COMPONENT python)
  install(TARGETS bergy_sql_shared DESTINATION bergy/lib COMPONENT python)
  install(FILES "${duckdb_file}" DESTINATION bergy/lib/bergy RENAME libduckdb.so COMPONENT python)
  install(FILES "${duckdb_root}/LICENSE" DESTINATION "${SKBUILD_METADATA_DIR}/licenses"
          RENAME LICENSE.duckdb COMPONENT python OPTIONAL)

  # Only a wheel that is passed on needs these, so what they need must not stop `pip install`.
  set(licenses "${PROJECT_BINARY_DIR}/THIRD-PARTY-LICENSES")
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/packaging/licenses" OUTPUT_FILE "${licenses}"
                  RESULT_VARIABLE licenses_status)
  if(licenses_status EQUAL 0)
    install(FILES "${licenses}" DESTINATION "${SKBUILD_METADATA_DIR}/licenses" COMPONENT python)
  else()
    message(WARNING "The wheel lacks THIRD-PARTY-LICENSES, so do not pass it on: see docs/python.md")
  endif()
else()
  # With these links, PYTHONPATH=build/python gives the package without pip.
  file(GLOB python_sources CONFIGURE_DEPENDS python/bergy/*.py)
  file(MAKE_DIRECTORY "${python_folder}/bin")
  foreach(source IN LISTS python_sources)
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK "${source}" "${python_folder}/${name}" SYMBOLIC)
  endforeach()
  file(CREATE_LINK ../../../bergy "${python_folder}/bin/bergy" SYMBOLIC)
endif()
