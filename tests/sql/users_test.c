#include "sql/users/statements.h"
#include "support/testing.h"

TEST(a_password_is_hidden_even_in_a_mistyped_statement)
{
    const char *const cases[][2] = {
        {"CREATE USER a PASSWORD 'secret'", "CREATE USER ..."},
        {"BEGIN; alter /* */ user a pasword 'secret", "BEGIN; alter /* */ user ..."},
        {"SELECT 'CREATE USER a', user FROM t", "SELECT 'CREATE USER a', user FROM t"},
        {"", ""},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_string_equal(bergy_sql_hide_password(test_arena, cases[i][0]), cases[i][1]);
}
