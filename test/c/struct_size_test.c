/* Sizes and strides, which let a host and a library of different releases work together. */
#include "fixture.h"

/* Declares a struct of a later release, which has one more member. */
#define LONGER(type, name) \
  struct {                 \
    struct type known;     \
    uint64_t later;        \
  }(name) = {.known = {.sz = sizeof(name)}}

/* `call` takes the struct as `&s.known`. */
#define CHECK_INPUT_SIZES(call)                \
  do {                                         \
    s.later = 1;                               \
    CHECK_FAILS(call, PH_ERR_UNSUPPORTED, ""); \
    s.later = 0;                               \
    s.known.sz = 0;                            \
    CHECK_INVALID(call, "sz");                 \
    s.known.sz = sizeof s.known - 1;           \
    CHECK_INVALID(call, "sz");                 \
    s.known.sz = (size_t)1 << 30;              \
    CHECK_INVALID(call, "sz");                 \
    s.known.sz = sizeof s;                     \
    OK(call);                                  \
  } while (0)

static void sizes_of_options(const struct handles* h) {
  struct handles out = {0};
  {
    LONGER(ph_evlist_opts, s);
    CHECK_INPUT_SIZES(ph_evlist__new(&s.known, &out.evlist));
  }
  {
    LONGER(ph_evsel_opts, s);
    CHECK_INPUT_SIZES(ph_evlist__add_evsel(out.evlist, &s.known, &out.evsel));
  }
  {
    LONGER(ph_hists_opts, s);
    CHECK_INPUT_SIZES(ph_evsel__create_hists(h->evsel, &s.known, &out.hists));
    ph_hists__delete(out.hists);
  }
  {
    LONGER(ph_hist_entry_ops, s);
    SIZED(ph_hists_opts, opts, .ops = &s.known);
    CHECK_INPUT_SIZES(ph_evsel__create_hists(h->evsel, &opts, &out.hists));
  }
  {
    LONGER(ph_view_opts, s);
    CHECK_INPUT_SIZES(ph_evlist__create_streams(h->evlist, 1, &s.known, &out.all_streams));
  }
  {
    LONGER(ph_callchain_opts, s);
    CHECK_INPUT_SIZES(ph_hists__create_callchain(h->hists, 0, &s.known, &out.callchain));
  }
  {
    LONGER(ph_filter, s);
    s.known.kind = PH_FILTER_PID;
    SIZED(ph_view_opts, view, .filters = &s.known, .nr_filters = 1);
    ph_evlist_streams__delete(out.all_streams);
    CHECK_INPUT_SIZES(ph_evlist__create_streams(h->evlist, 1, &view, &out.all_streams));
  }
  {
    LONGER(ph_time_range, s);
    SIZED(ph_read_opts, opts, .times = &s.known, .nr_times = 1);
    struct ph_reader* reader;
    CHECK_INPUT_SIZES(ph_reader__new(out.evlist, &opts, &reader));
    ph_reader__delete(reader);
  }
  close_handles(&out);
}

static void sizes_of_samples(void) {
  const struct fixture f = empty_fixture(NULL);
  {
    LONGER(ph_mapping, s);
    s.known.end = 1;
    s.known.path = "/a";
    CHECK_INPUT_SIZES(ph_evlist__add_mapping(f.evlist, &s.known));
  }
  {
    LONGER(ph_sample, s);
    CHECK_INPUT_SIZES(ph_evsel__add_samples(f.evsel, &s.known, 1, 0));
  }
  {
    LONGER(ph_frame, s);
    SIZED(ph_sample, sample, .frames = &s.known, .depth = 1);
    CHECK_INPUT_SIZES(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  }
  {
    LONGER(ph_context, s);
    SIZED(ph_sample, sample, .context = &s.known);
    CHECK_INPUT_SIZES(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  }
  {
    LONGER(ph_label, s);
    s.known.key = "size";
    SIZED(ph_context, context, .labels = &s.known, .nr_labels = 1);
    SIZED(ph_sample, sample, .context = &context);
    CHECK_INPUT_SIZES(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  }
  CHECK_EQ(evsel_info(f.evsel).count, 4);
  ph_evlist__delete(f.evlist);
}

/* A result's `sz` stays, what the library does not know is zeroed, and nothing past `sz` is written. */
#define CHECK_RESULT_SIZES(type, getter, ...)            \
  do {                                                   \
    LONGER(type, s);                                     \
    s.later = 1;                                         \
    OK(getter(__VA_ARGS__, &s.known));                   \
    CHECK(s.known.sz == sizeof s && s.later == 0);       \
    s.later = 1;                                         \
    s.known.sz = sizeof s.known;                         \
    OK(getter(__VA_ARGS__, &s.known));                   \
    CHECK(s.known.sz == sizeof s.known && s.later == 1); \
    s.known.sz = 0;                                      \
    CHECK_INVALID(getter(__VA_ARGS__, &s.known), "sz");  \
  } while (0)

static void sizes_of_results(const struct handles* h) {
  CHECK_RESULT_SIZES(ph_evlist_info, ph_evlist__info, h->evlist);
  CHECK_RESULT_SIZES(ph_evsel_info, ph_evsel__info, h->evsel);
  CHECK_RESULT_SIZES(ph_sort_key, ph_sort_key__find, "comm");
  CHECK_RESULT_SIZES(ph_hists_info, ph_hists__info, h->hists);
  CHECK_RESULT_SIZES(ph_sort_key, ph_hists__sort_key, h->hists, 0);
  CHECK_RESULT_SIZES(ph_hist_value, ph_hists__value, h->hists, 0);
  CHECK_RESULT_SIZES(ph_hist_key, ph_hists__key, h->hists, 0, 0);
  CHECK_RESULT_SIZES(ph_callchain_node, ph_callchain__node, h->callchain, 0);
  CHECK_RESULT_SIZES(ph_frame, ph_callchain__frame, h->callchain, 0, 0);
  CHECK_RESULT_SIZES(ph_evsel_streams_info, ph_evsel_streams__info, h->streams);
  CHECK_RESULT_SIZES(ph_stream, ph_evsel_streams__stream, h->streams, 0);
  CHECK_RESULT_SIZES(ph_frame, ph_evsel_streams__frame, h->streams, 0, 0);
}

static void a_short_result_is_not_overrun(const struct handles* h) {
  struct ph_hist_value value = {.sz = offsetof(struct ph_hist_value, children_count), .children_count = -1};
  const int code = ph_hists__value(h->hists, 0, &value);
  CHECK(code == PH_ERR_INVALID || (code == PH_OK && value.period == 10));
  CHECK_EQ(value.children_count, -1);
}

/* A host keeps our structs inside larger records of its own. */
static void strides_step_over_the_hosts_data(void) {
  struct {
    struct ph_sample sample;
    struct ph_frame frame;
    struct ph_label label;
  } records[2];
  const size_t stride = sizeof *records;
  SIZED(ph_context, context, .labels = &records[0].label, .nr_labels = 2, .label_stride = stride);
  for (int i = 0; i < 2; ++i) {
    SIZED(ph_sample, sample, .period = 3 + i, .frames = &records[0].frame, .depth = 2, .frame_stride = stride,
          .context = &context);
    SIZED(ph_frame, frame, .function = i == 0 ? "leaf" : "root");
    SIZED(ph_label, label, .key = i == 0 ? "a" : "b", .number = 40 + i);
    records[i].sample = sample;
    records[i].frame = frame;
    records[i].label = label;
  }
  const struct fixture f = empty_fixture(NULL);
  OK(ph_evsel__add_samples(f.evsel, &records[0].sample, 2, stride));
  struct ph_hists* hists = hists_by(f.evsel, "symbol,label:b", PH_HISTS_CHILDREN);
  CHECK_TEXT(key_at(hists, 1, 0).text, "root");
  CHECK_TEXT(key_at(hists, 1, 1).text, "41");
  CHECK_EQ(value_at(hists, 1).children_period, 7);
  ph_hists__delete(hists);

  CHECK_INVALID(ph_evsel__add_samples(f.evsel, &records[0].sample, 2, 8), "stride");
  records[0].sample.frame_stride = 8;
  CHECK_INVALID(ph_evsel__add_samples(f.evsel, &records[0].sample, 1, 0), "stride");
  context.label_stride = 8;
  CHECK_INVALID(ph_evsel__add_samples(f.evsel, &records[1].sample, 1, 0), "stride");
  ph_evlist__delete(f.evlist);
}

static void a_stride_of_zero_is_the_first_size(void) {
  struct {
    struct ph_sample known;
    uint64_t later;
  } samples[] = {{.known = {.sz = sizeof *samples, .period = 3}},
                 {.known = {.sz = sizeof *samples, .period = 4}}};
  const struct fixture f = empty_fixture(NULL);
  OK(ph_evsel__add_samples(f.evsel, &samples[0].known, 2, 0));
  CHECK_EQ(evsel_info(f.evsel).period, 7);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  const struct handles handles = open_handles();
  sizes_of_options(&handles);
  sizes_of_samples();
  sizes_of_results(&handles);
  a_short_result_is_not_overrun(&handles);
  strides_step_over_the_hosts_data();
  a_stride_of_zero_is_the_first_size();
  close_handles(&handles);
  return exit_status();
}
