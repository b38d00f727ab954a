#include "rows.h"

#include "store/verification.h"
#include "store/writer.h"

void rows_finish_and_verify(struct transcriber *transcriber)
{
    transcriber_finish(transcriber, transcriber->latest_ns, 0, 0);
    fuzz_confine(false); /* For the scratch file. */
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    fuzz_require(os_output_create_scratch(&output));
    CLEANUP(store_writer_cleanup) struct store_writer *writer = NULL;
    fuzz_require(store_writer_create(output, &writer));
    fuzz_require(store_writer_commit(writer, transcriber->batch));
    fuzz_require(store_writer_finish(writer));
    CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
    fuzz_require(store_reader_open(os_output_path(output), &reader));
    if (!*store_reader_property(reader, PROPERTY_INCOMPLETE))
        fuzz_require(store_reader_verify(reader));
    fuzz_confine(true);
}
