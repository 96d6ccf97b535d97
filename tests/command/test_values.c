#include "command/values.h"

#include <criterion/criterion.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const values_format PLAIN = {0};

static void expect_value(const char *text, sb_type type, uint64_t expected)
{
    value_list list = {0};
    values_remark remark;
    cr_assert(values_parse(&list, text, strlen(text), PLAIN, &remark), "%s", remark.text);
    cr_assert_eq(list.count, 1, "%s", text);
    uint64_t got = value_bits(list.items, type);
    cr_expect_eq(got, expected, "%s: %#" PRIx64 ", not %#" PRIx64, text, got, expected);
    values_free(&list);
}

Test(values, reads_decimals_hex_floats_and_bit_patterns)
{
    expect_value("0.06770703196525574", SB_F32, 0x3d8aa9fc);
    expect_value("0x1.1553f8p-4", SB_F32, 0x3d8aa9fc);
    expect_value("0X3D8AA9FC", SB_F32, 0x3d8aa9fc);
    expect_value("0x7f800001", SB_F32, 0x7f800001);
    expect_value("0x3f80", SB_BF16, 0x3f80);
    expect_value("0.1", SB_F64, 0x3fb999999999999a);
    expect_value("0.1f", SB_F64, 0x3fb99999a0000000);
    expect_value("-0", SB_F16, 0x8000);
    expect_value("+.5E+1", SB_F32, 0x40a00000);
    expect_value("-Infinity", SB_F32, 0xff800000);
    expect_value("\xe2\x88\x92\xe2\x88\x9e", SB_F32, 0xff800000);
    expect_value("NaN", SB_F16, 0x7e00);
    expect_value("1e-400", SB_F32, 0);
    expect_value("1e39", SB_F32, 0x7f800000);
}

/* Each lies off a tie of its type by less than an f64 can hold. */
Test(values, rounds_once)
{
    expect_value("1.000000059604644775390625000001", SB_F32, 0x3f800001);
    expect_value("1.000000059604644775390625", SB_F32, 0x3f800000);
    expect_value("-1.000000178813934326171874999999", SB_F32, 0xbf800001);
    expect_value("1.00048828125000000000000000001", SB_F16, 0x3c01);
    expect_value("1.00390625000000000000000000001", SB_BF16, 0x3f81);
    expect_value("65519.9999999999999999999999999", SB_F16, 0x7bff);
    expect_value("65520", SB_F16, 0x7c00);
    expect_value("0x1.00000000000000001p-150", SB_F32, 1);
}

static void expect_three(const char *bytes, size_t size, values_format format, size_t heading_line)
{
    static const uint64_t expected[] = {0x3fc00000, 0xc0000000, 0x3e800000};
    value_list list = {0};
    values_remark remark;
    cr_assert(values_parse(&list, bytes, size, format, &remark), "%s: %s", bytes, remark.text);
    cr_expect_eq(remark.line, heading_line, "%s: %s", bytes, remark.text);
    cr_assert_eq(list.count, 3, "%s", bytes);
    for (size_t i = 0; i < 3; i++) {
        cr_expect_eq(value_bits(&list.items[i], SB_F32), expected[i], "%s", bytes);
    }
    values_free(&list);
}

Test(values, reads_files_as_people_save_them)
{
    static const char *const forms[] = {
        "1.5\n-2\n0.25",
        "1.5\r\n-2\r\n\r\n0.25\r\n\x1a",
        "1.5\r-2\r0.25\r",
        "\xef\xbb\xbf 1.5,-2,0.25,,\n,,\n",
        "1.5; -2;\t0.25",
        "\"1.5\",\"-2\",\"0.25\"",
        "[\n  [1.5, -2],\n  [0.25]\n]",
        "{1.5f, -2.0f, 0x1p-2f};",
        "# inputs\n1.5 # first\n\xe2\x88\x92\x32\n0.25",
        "1.5\xc2\xa0\n-2\xa0\n25e-2",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        expect_three(forms[i], strlen(forms[i]), PLAIN, 0);
    }
    static const char little[] = "\xff\xfe\x31\0.\0\x35\0\n\0-\0\x32\0 \0.\0\x32\0\x35\0";
    static const char big[] = "\xfe\xff\0\x31\0.\0\x35\0\n\x22\x12\0\x32\0 \0.\0\x32\0\x35";
    static const char headed[] = "My inputs\n\nx1,x2,x3\n1.5,-2,0.25\n";
    static const char german[] = "\"1,5\",-2;0,25\n";
    expect_three(little, sizeof little - 1, PLAIN, 0);
    expect_three(big, sizeof big - 1, PLAIN, 0);
    expect_three(headed, strlen(headed), PLAIN, 3);
    expect_three(german, strlen(german), (values_format){COMMA_DECIMAL, 0}, 0);
}

Test(values, reads_one_column_of_a_table)
{
    static const char *const tables[] = {
        ",x,note\n0,1.5,\"a, b\"\n1,-2,c\n2,,d\n3,0.25,e\n",
        "layer 1\tx\n\"a;b\"\t1.5\n\t-2\nc, d\t0.25\n",
        "name   x\n  a    1.5\n  b   -2\n  c    0.25 7\n",
    };
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        expect_three(tables[i], strlen(tables[i]), (values_format){COMMA_UNSTATED, 2}, 1);
    }
    value_list list = {0};
    values_remark remark;
    cr_expect_not(values_parse(&list, "1;2\n3", 5, (values_format){COMMA_UNSTATED, 2}, &remark));
    cr_expect_str_eq(remark.text, "'3' has too few columns");
    values_free(&list);
}

static void expect_refusal(const char *bytes, size_t size, size_t line, const char *words)
{
    value_list list = {0};
    values_remark remark;
    cr_expect_not(values_parse(&list, bytes, size, PLAIN, &remark), "%.40s", bytes);
    cr_expect_eq(remark.line, line, "%.40s: line %zu", bytes, remark.line);
    cr_expect_not_null(strstr(remark.text, words), "%.40s: %s", bytes, remark.text);
    cr_expect_eq(list.count, 0);
    values_free(&list);
}

Test(values, names_a_bad_or_ambiguous_value_with_its_line)
{
    static const struct {
        const char *text;
        size_t line;
        const char *words;
    } cases[] = {
        {"1\r\n\r\n0.5x\r\n", 3, "'0.5x'"},
        {"1\nabc", 2, "'abc'"},
        {"abc", 1, "'abc'"},
        {"1.2.3", 1, "'1.2.3'"},
        {"1\n50%", 2, "'50%'"},
        {"1\n(2.5)", 2, "'(2.5)'"},
        {"1\n#DIV/0!", 2, "spreadsheet"},
        {"2\n1.#INF", 2, "Microsoft"},
        {"-1.#IND00e+000", 1, "Microsoft"},
        {"1,#QNAN", 1, "Microsoft"},
        {"1.#J", 1, "Microsoft"},
        {"1\n1,5", 2, "--comma"},
        {"1,234.5", 1, "--comma"},
        {"\"1,234.5\",2", 1, "--comma"},
        {"[\"1,5\"]", 1, "--comma"},
        {"x\nn/a\n1", 2, "'n/a'"},
        {"1.234,5", 1, "--comma"},
        {"1 234.5", 1, "one number or several"},
        {"1\xc2\xa0\x32\x33\x34", 1, "'1_234'"},
        {"0x10", 1, "4, 8 or 16"},
        {"-0x3f800000", 1, "no sign"},
        {"0x3f80\n0x3f800000", 2, "earlier bit pattern"},
        {"00000001", 1, "leading zero"},
        {"1e999", 1, "largest f64"},
        {"# nothing\n", 0, "no values"},
        {"", 0, "no values"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_refusal(cases[i].text, strlen(cases[i].text), cases[i].line, cases[i].words);
    }
    expect_refusal("1\0\n\0", 4, 0, "binary");
}

Test(values, splits_at_a_comma_when_told_to)
{
    value_list list = {0};
    values_remark remark;
    cr_expect(values_parse(&list, "1,5", 3, (values_format){COMMA_SEPARATOR, 0}, &remark));
    cr_expect_not(values_parse(&list, "2 1.500", 7, (values_format){COMMA_DECIMAL, 0}, &remark));
    cr_expect_eq(list.count, 2);
    values_free(&list);
}

Test(values, refuses_text_past_the_limits)
{
    char *bytes = malloc((size_t)VALUES_MAX_BYTES + 1);
    cr_assert_not_null(bytes);
    memset(bytes, '1', (size_t)VALUES_MAX_BYTES + 1);
    expect_refusal(bytes, (size_t)VALUES_MAX_BYTES + 1, 0, "32 MiB");
    expect_refusal(bytes, VALUE_MAX_CHARACTERS + 1, 1, "longer than");
    for (size_t i = 0; i <= VALUES_MAX_COUNT; i++) {
        bytes[(2 * i) + 1] = '\n';
    }
    expect_refusal(bytes, 2 * ((size_t)VALUES_MAX_COUNT + 1), VALUES_MAX_COUNT + 1, "more than");
    free(bytes);
}
