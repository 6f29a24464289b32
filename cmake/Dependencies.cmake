# Finds the system libraries, and DuckDB: the copy at DUCKDB_ROOT, or else the cached one.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CORE REQUIRED IMPORTED_TARGET jansson sqlite3 libdeflate libzstd snappy zlib)
pkg_check_modules(NETWORK REQUIRED IMPORTED_TARGET expat libcrypto)
pkg_check_modules(PROGRAM REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.85)
pkg_check_modules(PQ REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(MHD REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.75)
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
cmake_path(GET DUCKDB_LIBRARY PARENT_PATH duckdb_folder)
list(APPEND CMAKE_BUILD_RPATH "${duckdb_folder}")

# These and their dependencies would take most of the time that a short command runs.
include(cmake/Lazy.cmake)
bergy_lazy(duckdb TARGET DuckDB::DuckDB FILE libduckdb.so HEADER duckdb.h
           PATTERN "(duckdb_[a-z0-9_]+)\\(")
bergy_lazy(curl TARGET PkgConfig::CURL FILE libcurl.so.4 HEADER curl/curl.h ALSO curl/easy.h
           PATTERN "(curl_[a-z0-9_]+)\\(")
bergy_lazy(pq TARGET PkgConfig::PQ FILE libpq.so.5 HEADER libpq-fe.h
           PATTERN "(PQ[a-z][A-Za-z0-9]+)\\(")
bergy_lazy(microhttpd TARGET PkgConfig::MHD FILE libmicrohttpd.so.12 HEADER microhttpd.h
           PATTERN "\n(MHD_[a-z0-9_]+) ?\\(")
