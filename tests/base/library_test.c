#include "base/library.h"

#include <string.h>

#include "support/testing.h"

TEST(a_function_loads_its_library)
{
    const char *const names[] = {"no_such_function", "zlibVersion"};
    void *functions[2];
    bergy_library library = {"libz.so.1", 2, names, functions};
    const char *(*version)(void) = bergy_library_function(&library, 1);
    assert_memory_equal(version(), "1.", 2);
    assert_null(functions[0]);
}

TEST(a_missing_library_is_named_each_time)
{
    bergy_library library = {"libbergy-absent.so"};
    for (int i = 0; i < 2; i++) {
        bergy_error err;
        assert_int_equal(bergy_library_load(&library, &err), BERGY_IO);
        assert_non_null(strstr(err.message, "cannot load \"libbergy-absent.so\""));
        assert_non_null(strstr(err.message, "No such file"));
    }
}
