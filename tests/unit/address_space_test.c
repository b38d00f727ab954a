/* address_space_test.c: the newest mapping of an address wins, and the others keep their offsets.
 */
#include "record/address_space.h"
#include "testing.h"

enum {
    SPACE_BYTES = 200
};

static void random_mappings_agree_with_a_map_of_every_byte(void **state)
{
    (void)state;
    CLEANUP(address_space_release) struct address_space space = {0};
    uint64_t file_offsets[SPACE_BYTES] = {0}, seed = 1;
    for (uint64_t round = 1; round <= 300; round++) {
        struct mapping mapping = {.start_vaddr = testing_random(&seed, SPACE_BYTES - 40),
                                  .file_offset = round * 1000};
        mapping.end_vaddr = mapping.start_vaddr + testing_random(&seed, 40);
        address_space_map(&space, mapping);
        for (uint64_t vaddr = mapping.start_vaddr; vaddr < mapping.end_vaddr; vaddr++)
            file_offsets[vaddr] = mapping.file_offset + vaddr - mapping.start_vaddr;

        for (uint64_t vaddr = 0; vaddr < SPACE_BYTES; vaddr++) {
            const struct mapping *found = address_space_find(&space, vaddr);
            assert_int_equal(found ? found->file_offset + vaddr - found->start_vaddr : 0,
                             file_offsets[vaddr]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_mappings_agree_with_a_map_of_every_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
