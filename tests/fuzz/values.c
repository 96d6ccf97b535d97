/* libFuzzer target: the parser of values files either gives values or a reason, under any options.
 */
#include <stdlib.h>
#include <string.h>

#include "command/values.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    values_format format = {.comma = (comma_rule)(data[0] % 3), .column = data[0] / 3 % 4};
    value_list list = {0};
    values_remark remark;
    bool parsed = values_parse(&list, data + 1, size - 1, format, &remark);
    if (memchr(remark.text, 0, sizeof remark.text) == NULL ||
        (!parsed && (remark.text[0] == 0 || list.count > 0)))
        abort();
    for (sb_type type = SB_F16; type <= SB_F64; type++)
        for (size_t i = 0; values_fit(&list, type) && i < list.count; i++)
            if (value_bits(&list.items[i], type) >> (8 * sb_type_size(type) - 1) > 1)
                abort();
    values_free(&list);
    return 0;
}
