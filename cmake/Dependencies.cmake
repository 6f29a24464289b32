# Finds the system libraries, and DuckDB: the copy at DUCKDB_ROOT, or else the cached one.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CORE REQUIRED IMPORTED_TARGET jansson sqlite3 libpq libdeflate libzstd snappy
                  zlib)
pkg_check_modules(NETWORK REQUIRED IMPORTED_TARGET libcurl>=7.85 expat libcrypto)
pkg_check_modules(PROGRAM REQUIRED IMPORTED_TARGET libedit libmicrohttpd>=0.9.75)
find_library(ROARING_LIBRARY roaring REQUIRED)

execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/fetch-duckdb"
                OUTPUT_VARIABLE duckdb_root OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
find_library(DUCKDB_LIBRARY duckdb PATHS "${duckdb_root}" PATH_SUFFIXES lib
             NO_DEFAULT_PATH REQUIRED)
find_path(DUCKDB_INCLUDE_DIR duckdb.h PATHS "${duckdb_root}" PATH_SUFFIXES include
          NO_DEFAULT_PATH REQUIRED)
add_library(DuckDB::DuckDB SHARED IMPORTED)
set_target_properties(DuckDB::DuckDB PROPERTIES IMPORTED_LOCATION "${DUCKDB_LIBRARY}"
                      INTERFACE_INCLUDE_DIRECTORIES "${DUCKDB_INCLUDE_DIR}")
