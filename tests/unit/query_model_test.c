/* Seeded properties: on random profiles and random queries, every row of every view equals that of
 * a naive model, which walks each sample's frames one by one. So no regrouping, filter, range,
 * folding or attribution can change a total or lose a caller. */
#include <inttypes.h>
#include <stdlib.h>

#include "query/key.h"
#include "result_fixture.h"
#include "testing.h"

enum {
    SEED_COUNT = 16,
    QUERY_COUNT = 25,
    SAMPLE_COUNT = 120,
    SITE_COUNT = 14,
    FUNCTION_COUNT = 6,
    CHAIN_LIMIT = 3,
    DEPTH_LIMIT = 7,
    FRAME_LIMIT = CHAIN_LIMIT * DEPTH_LIMIT,
    MOVE_COUNT = 2
};

static const char *const frame_keys[] = {"function", "module", "file", "line"};
static const char *const sample_keys[] = {"thread", "process", "cpu", "event"};
enum {
    FUNCTION,
    MODULE,
    FILE_KEY,
    LINE,
    KEY_COUNT
};

/* The value of each key, as shown. */
struct values {
    const char *of[KEY_COUNT];
};

struct chain {
    struct values frames[CHAIN_LIMIT]; /* Outermost first. */
    size_t count;
};

struct model_site {
    struct chain own, moves[MOVE_COUNT];
    const char *text;
};

struct model_sample {
    struct sample_row row;
    struct values values;
    const struct model_site *sites[DEPTH_LIMIT];
    size_t depth;
};

struct question {
    const char *view, *subject, *under;
    bool inlines, is_raw;
    uint64_t from_ns, to_ns;
    int frame_filter, sample_filter; /* A key, or -1. */
    const char *frame_operand, *sample_operand;
    bool negates;
    VEC(const char *) words;
};

struct sums {
    uint64_t self_ns, total_ns;
    size_t last_sample; /* Plus one. */
};

struct world {
    uint64_t random;
    struct arena arena;
    struct model_site sites[SITE_COUNT];
    struct model_sample samples[SAMPLE_COUNT];
    struct profile *profile;

    struct question question;
    struct report *report;
    struct interner row_names;
    VEC(struct sums) rows;
};

#define PICK(world, limit) testing_random(&(world)->random, limit)
#define FORMAT(world, ...) arena_printf(&(world)->arena, __VA_ARGS__)

static const char *make_chain(struct world *world, const char *module, struct chain *chain)
{
    const char *text = "";
    chain->count = PICK(world, 2) ? 1 : 1 + PICK(world, CHAIN_LIMIT);
    for (struct values *frame = chain->frames; frame < chain->frames + chain->count; frame++) {
        frame->of[FUNCTION] = FORMAT(world, "f%" PRIu64, PICK(world, FUNCTION_COUNT));
        frame->of[MODULE] = module;
        frame->of[FILE_KEY] = FORMAT(world, "s%" PRIu64 ".c", PICK(world, 3));
        frame->of[LINE] = FORMAT(world, "%" PRIu64, 1 + PICK(world, 3));
        text = FORMAT(world, "%s%s%s@%s:%s", text, *text ? "|" : "", frame->of[FUNCTION],
                      frame->of[FILE_KEY], frame->of[LINE]);
    }
    return text;
}

static void make_site(struct world *world, struct model_site *site)
{
    const char *module = FORMAT(world, "m%" PRIu64, PICK(world, 3));
    site->text = FORMAT(world, "%s!%s", module, make_chain(world, module, &site->own));
    for (size_t i = PICK(world, 2) ? 0 : MOVE_COUNT; i < MOVE_COUNT; i++)
        site->text =
            FORMAT(world, "%s ~500 %s", site->text, make_chain(world, module, &site->moves[i]));
}

static void make_sample(struct world *world, struct result_fixture *fixture,
                        struct model_sample *sample)
{
    const char *stack = "";
    sample->depth = 1 + PICK(world, DEPTH_LIMIT);
    for (size_t i = 0; i < sample->depth; i++) {
        sample->sites[i] = &world->sites[PICK(world, MIN(SITE_COUNT, 3 + 3 * i))];
        stack = FORMAT(world, "%s%s%s", stack, i ? ";" : "", sample->sites[i]->text);
    }
    uint32_t tid = 200 + PICK(world, 4), pid = 200 + tid % 2;
    struct sample_row row = {.thread = result_fixture_thread(fixture, "worker", tid, pid)};
    row.time_ns = (1 + PICK(world, 100)) * NS_PER_MS;
    row.weight = 1 + PICK(world, 5000);
    row.cpu = PICK(world, 2);
    row.event = PICK(world, 5) ? RESULT_FIXTURE_CLOCK_EVENT : RESULT_FIXTURE_PRECISE_EVENT;
    sample->row = result_fixture_add_row(fixture, stack, row);
    sample->values =
        (struct values){{FORMAT(world, "worker (%u)", tid), FORMAT(world, "app (%u)", pid),
                         FORMAT(world, "%u", row.cpu),
                         row.event == RESULT_FIXTURE_CLOCK_EVENT ? "cpu-clock" : "precise"}};
}

static void add_option(struct world *world, const char *name, const char *value)
{
    VEC_PUSH(&world->question.words, name);
    VEC_PUSH(&world->question.words, value);
}

static const struct values *random_frame(struct world *world)
{
    const struct model_sample *sample = &world->samples[PICK(world, SAMPLE_COUNT)];
    const struct chain *chain = &sample->sites[PICK(world, sample->depth)]->own;
    return &chain->frames[PICK(world, chain->count)];
}

static void choose_filters(struct world *world)
{
    struct question *question = &world->question;
    question->frame_filter = PICK(world, 3) ? -1 : (int)PICK(world, KEY_COUNT);
    question->sample_filter = PICK(world, 3) ? -1 : (int)PICK(world, KEY_COUNT);
    question->negates = PICK(world, 2);
    if (question->frame_filter >= 0) {
        question->frame_operand = random_frame(world)->of[question->frame_filter];
        add_option(world, "filter",
                   FORMAT(world, "%s%s%s", frame_keys[question->frame_filter],
                          question->negates ? "!=" : "=", question->frame_operand));
    }
    if (question->sample_filter >= 0) {
        question->sample_operand = world->samples[0].values.of[question->sample_filter];
        add_option(
            world, "filter",
            FORMAT(world, "%s=%s", sample_keys[question->sample_filter], question->sample_operand));
    }
    if (PICK(world, 3) == 0)
        add_option(world, "under", question->under = random_frame(world)->of[FUNCTION]);
    question->from_ns = PICK(world, 2) ? 0 : PICK(world, 50) * NS_PER_MS;
    question->to_ns = PICK(world, 2) ? NS_PER_S : (51 + PICK(world, 50)) * NS_PER_MS;
    add_option(world, "from", FORMAT(world, "%.3f", units_seconds(question->from_ns)));
    add_option(world, "to", FORMAT(world, "%.3f", units_seconds(question->to_ns)));
}

static void choose_question(struct world *world, const char *view)
{
    struct question *question = &world->question;
    *question = (struct question){.view = view, .inlines = PICK(world, 2)};
    question->is_raw = PICK(world, 2);
    VEC_PUSH(&question->words, view);
    add_option(world, "inline", question->inlines ? "on" : "off");
    add_option(world, "attribution", question->is_raw ? "raw" : "corrected");
    choose_filters(world);
    const char *list = "";
    for (size_t count = 1 + PICK(world, 3); count > 0; count--) {
        const char *const *names =
            PICK(world, 2) && strcmp(view, "callers") != 0 ? frame_keys : sample_keys;
        list = FORMAT(world, "%s%s%s", list, *list ? "," : "", names[PICK(world, KEY_COUNT)]);
    }
    add_option(world, "group-by", list);
    if (strcmp(view, "callers") == 0)
        add_option(world, "function", question->subject = random_frame(world)->of[FUNCTION]);
    VEC_PUSH(&question->words, NULL);
}

/* Only the lot is the engine's; query_test.c checks that it follows the shares. */
static const struct chain *leaf_chain(const struct world *world, const struct model_sample *sample)
{
    const struct model_site *site = sample->sites[sample->depth - 1];
    if (world->question.is_raw || !site->moves[0].count ||
        sample->row.event != RESULT_FIXTURE_CLOCK_EVENT)
        return &site->own;
    const struct skid_row *skids = profile_rows(world->profile, TABLE_SKIDS);
    return &site->moves[skids[frame_choose_skid(world->profile, &sample->row)].next != 0];
}

/* The sample's frames, root first. 0 if the question leaves it out. */
static size_t frames_of(const struct world *world, const struct model_sample *sample,
                        struct values frames[FRAME_LIMIT])
{
    const struct question *question = &world->question;
    size_t count = 0;
    bool is_under = !question->under;
    for (size_t i = 0; i < sample->depth; i++) {
        const struct chain *chain =
            i + 1 < sample->depth ? &sample->sites[i]->own : leaf_chain(world, sample);
        for (size_t j = 0; j < chain->count; j++) {
            is_under = is_under || strcmp(chain->frames[j].of[FUNCTION], question->under) == 0;
            if (j == 0 || question->inlines)
                frames[count++] = chain->frames[j];
        }
    }
    uint64_t time_ns = sample->row.time_ns - RESULT_FIXTURE_START_NS;
    if (!count || !is_under || time_ns < question->from_ns || time_ns >= question->to_ns)
        return 0;
    if (question->sample_filter >= 0 &&
        strcmp(sample->values.of[question->sample_filter], question->sample_operand) != 0)
        return 0;
    if (question->frame_filter >= 0 && (strcmp(frames[count - 1].of[question->frame_filter],
                                               question->frame_operand) == 0) == question->negates)
        return 0;
    return count;
}

static bool shows(const struct world *world, const char *key)
{
    return report_find_column(world->report, key) != SIZE_MAX;
}

static const char *model_label(struct world *world, const struct values *sample,
                               const struct values *frame)
{
    CLEANUP(text_release) struct text label = {0};
    for (size_t key = 0; key < KEY_COUNT; key++)
        text_printf(&label, "%s,%s,", shows(world, sample_keys[key]) ? sample->of[key] : "",
                    shows(world, frame_keys[key]) ? frame->of[key] : "");
    return FORMAT(world, "%s;", label.data);
}

static const char *report_label(struct world *world, size_t row)
{
    struct values values[2] = {0};
    for (size_t i = 0; i < 2 * KEY_COUNT; i++) {
        const char *key = (i % 2 ? frame_keys : sample_keys)[i / 2];
        struct cell cell =
            shows(world, key) ? result_fixture_cell(world->report, row, key) : cell_text("");
        values[i % 2].of[i / 2] =
            cell.type == CELL_TEXT ? cell.text : FORMAT(world, "%" PRId64, cell.integer);
    }
    return model_label(world, &values[0], &values[1]);
}

/* A sample adds to a row's total once. */
static void credit(struct world *world, const char *name, size_t sample, bool is_self)
{
    uint32_t id = interner_add_string(&world->row_names, name);
    VEC_EXTEND(&world->rows, (size_t)id + 1);
    struct sums *sums = &world->rows.items[id];
    uint64_t weight_ns = world->samples[sample].row.weight;
    sums->self_ns += is_self ? weight_ns : 0;
    sums->total_ns += sums->last_sample == sample + 1 ? 0 : weight_ns;
    sums->last_sample = sample + 1;
}

static void model_callers(struct world *world, size_t sample, const struct values *frames,
                          size_t count)
{
    const struct values *values = &world->samples[sample].values;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(frames[i].of[FUNCTION], world->question.subject) != 0)
            continue;
        struct values call = frames[i];
        if (i > 0)
            credit(world, FORMAT(world, "caller%s", model_label(world, values, &frames[i - 1])),
                   sample, false);
        if (i + 1 < count) {
            call.of[FUNCTION] = frames[i + 1].of[FUNCTION];
            credit(world, FORMAT(world, "callee%s", model_label(world, values, &call)), sample,
                   false);
        }
        call = (struct values){{world->question.subject, "", "", "0"}};
        credit(world, FORMAT(world, "self%s", model_label(world, values, &call)), sample, false);
    }
}

static void model_bottom_up(struct world *world, size_t sample, const char *const *labels,
                            size_t count)
{
    for (size_t top = 0; top < count; top++) {
        bool is_innermost = true;
        for (size_t i = top + 1; i < count; i++)
            is_innermost &= strcmp(labels[i], labels[top]) != 0;
        const char *path = "";
        for (size_t i = top + 1; is_innermost && i-- > 0;)
            credit(world, path = FORMAT(world, "%s%s", path, labels[i]), sample, top + 1 == count);
    }
}

static void model_sample(struct world *world, size_t sample)
{
    struct values frames[FRAME_LIMIT];
    const char *labels[FRAME_LIMIT], *view = world->question.view, *path = "";
    size_t frame_count = frames_of(world, &world->samples[sample], frames), count = 0;
    bool joins = !shows(world, "function") && !shows(world, "line");
    for (size_t i = 0; i < frame_count; i++) {
        labels[count] = model_label(world, &world->samples[sample].values, &frames[i]);
        count += !(joins && count > 0 && strcmp(labels[count], labels[count - 1]) == 0);
    }
    if (strcmp(view, "callers") == 0) {
        model_callers(world, sample, frames, frame_count);
    } else if (strcmp(view, "bottom-up") == 0) {
        model_bottom_up(world, sample, labels, count);
    } else {
        for (size_t i = 0; i < count; i++) {
            path = FORMAT(world, "%s%s", strcmp(view, "top-down") == 0 ? path : "", labels[i]);
            credit(world, path, sample, i + 1 == count);
        }
    }
}

/* Gives the number of rows that were compared. */
static size_t compare_rows(struct world *world)
{
    const struct report *report = world->report;
    const char *paths[FRAME_LIMIT + 1] = {""};
    for (size_t row = 0; row < report->rows.count; row++) {
        size_t depth =
            shows(world, "depth") ? result_fixture_cell(report, row, "depth").integer : 0;
        const char *role =
            shows(world, "role") ? result_fixture_cell(report, row, "role").text : "";
        if (strcmp(role, "self") == 0) { /* The fixture does not say where functions are defined. */
            report->rows.items[row].cells[report_find_column(report, "file")] = cell_text("");
            report->rows.items[row].cells[report_find_column(report, "line")] = cell_integer(0);
        }
        paths[depth + 1] = FORMAT(world, "%s%s%s", role, paths[depth], report_label(world, row));
        uint32_t id = interner_find(&world->row_names, paths[depth + 1], strlen(paths[depth + 1]));
        assert_int_not_equal(id, 0);
        struct sums *sums = &world->rows.items[id];
        assert_int_equal(result_fixture_cell(report, row, "total_s").integer, sums->total_ns);
        if (shows(world, "self_s"))
            assert_int_equal(result_fixture_cell(report, row, "self_s").integer, sums->self_ns);
        *sums = (struct sums){0};
    }
    bool needs_self = strcmp(world->question.view, "bottom-up") == 0;
    VEC_EACH(missed, &world->rows)
        assert_int_equal(needs_self ? missed->self_ns : missed->total_ns, 0);
    return report->rows.count;
}

static size_t check_question(struct world *world, const char *view)
{
    choose_question(world, view);
    world->report = result_fixture_ask(world->profile, world->question.words.items);
    for (size_t sample = 0; sample < SAMPLE_COUNT; sample++)
        model_sample(world, sample);
    size_t row_count = compare_rows(world);
    report_destroy(world->report);
    vec_release(&world->question.words);
    interner_release(&world->row_names);
    vec_release(&world->rows);
    return row_count;
}

static void check_view(const char *view)
{
    size_t row_count = 0;
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        struct world world = {.random = seed << 32};
        struct result_fixture *fixture = result_fixture_create();
        for (size_t i = 0; i < SITE_COUNT; i++)
            make_site(&world, &world.sites[i]);
        for (size_t i = 0; i < SAMPLE_COUNT; i++)
            make_sample(&world, fixture, &world.samples[i]);
        world.profile = result_fixture_open(fixture);
        for (size_t i = 0; i < QUERY_COUNT; i++)
            row_count += check_question(&world, view);
        profile_close(world.profile);
        arena_release(&world.arena);
    }
    assert_true(row_count > 3 * SEED_COUNT * QUERY_COUNT); /* The filters left enough to compare. */
}

static void hotspots_match_the_model(void **state)
{
    (void)state;
    check_view("hotspots");
}

static void top_down_matches_the_model(void **state)
{
    (void)state;
    check_view("top-down");
}

static void bottom_up_matches_the_model(void **state)
{
    (void)state;
    check_view("bottom-up");
}

static void callers_match_the_model(void **state)
{
    (void)state;
    check_view("callers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hotspots_match_the_model),
        cmocka_unit_test(top_down_matches_the_model),
        cmocka_unit_test(bottom_up_matches_the_model),
        cmocka_unit_test(callers_match_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
