// Calls the C ABI in the order, and with the arguments, that the input dictates: NULLs, stale and foreign
// ids, indices out of range, unknown flags, and structs of other sizes. Nothing may crash, leak or be an
// internal error.
#include <perfhist/perfhist.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace {

class Choices {
 public:
  explicit Choices(std::span<const std::uint8_t> bytes) : rest_(bytes) {}
  bool any_left() const { return !rest_.empty(); }

  std::uint32_t below(std::size_t limit) {
    if (rest_.empty()) return 0;
    const std::uint8_t byte = rest_.front();
    rest_ = rest_.subspan(1);
    return static_cast<std::uint32_t>(byte % limit);
  }
  bool rarely() { return below(64) == 63; }
  /// One of `limit` values, or now and then any.
  std::uint32_t known(std::size_t limit) { return rarely() ? UINT32_MAX >> below(32) : below(limit); }
  std::int64_t number() {
    return rarely() ? std::array{INT64_MAX, INT64_MIN, INT64_MAX / 1024}[below(3)]
                    : std::int64_t{below(8)} - 1;
  }
  const char* one_of(std::initializer_list<const char*> texts) {
    return std::data(texts)[below(texts.size())];
  }
  const char* name() {
    return one_of({"main", "work", "/none/a", "[kernel.kallsyms]_text", "", "^m(", nullptr});
  }

  /// A copy in a block of just its size, which may be shorter or longer than ours; or NULL.
  template <typename T>
  T* sized(T value) {
    if (rarely()) return nullptr;
    value.sz = rarely()
                   ? std::array{sizeof(std::size_t), sizeof(T) - 8, sizeof(T) + 8, sizeof(T) + 64}[below(4)]
                   : sizeof(T);
    const auto& block = blocks_.emplace_back(std::make_unique<char[]>(value.sz));
    std::memcpy(block.get(), &value, std::min(value.sz, sizeof value));
    if (value.sz > sizeof value) block[value.sz - 1] = static_cast<char>(below(2));
    return reinterpret_cast<T*>(block.get());
  }
  template <typename T>
  T* result() {
    return sized(T{});
  }

 private:
  std::span<const std::uint8_t> rest_;
  std::vector<std::unique_ptr<char[]>> blocks_;
};

void expect(int code) {
  if (code > 0 || code <= PH_ERR_INTERNAL || code == PH_ERR_NOMEM) std::abort();
}

/// Two handles of one kind, either of which may be NULL.
template <typename Handle, void (*destroy)(Handle*)>
struct Slots {
  ~Slots() {
    for (Handle* handle : handles) destroy(handle);
  }
  Handle* any(Choices& c) { return c.rarely() ? nullptr : handles[c.below(2)]; }
  void replace(Choices& c, const auto& create) {
    Handle* made = nullptr;
    expect(create(c.rarely() ? nullptr : &made));
    if (made != nullptr) destroy(std::exchange(handles[c.below(2)], made));
  }
  std::array<Handle*, 2> handles{};
};

class Host {
 public:
  explicit Host(std::span<const std::uint8_t> bytes) : c_(bytes) {
    for (ph_evlist*& evlist : evlists_.handles) {
      ph_evsel* evsel = nullptr;
      expect(ph_evlist__new(nullptr, &evlist));
      expect(ph_evlist__add_evsel(evlist, nullptr, &evsel));
    }
  }

  void run() {
    while (c_.any_left()) {
      switch (c_.below(5)) {
        case 0: change(); break;
        case 1: snapshot(); break;
        case 2: read_results(); break;
        default: expect(ph_evsel__add_samples(evsel(), sample(), c_.below(8) != 0, c_.rarely() ? 8 : 0));
      }
    }
  }

 private:
  ph_evlist* evlist() { return evlists_.any(c_); }

  ph_evsel* evsel() {
    ph_evsel* found = nullptr;
    expect(ph_evlist__evsel(evlist(), c_.below(4) / 3, &found));
    return found;
  }

  std::uint64_t id() { return c_.below(4) != 0 ? 0 : ids_[c_.below(ids_.size())] + c_.rarely(); }

  ph_context* context() {
    return c_.sized(
        ph_context{.comm = c_.name(),
                   .pid = static_cast<int>(c_.below(2)),
                   .tid = static_cast<int>(c_.below(3)),
                   .cpu = static_cast<int>(c_.below(3)) - 1,
                   .mode = c_.known(6),
                   .labels = c_.sized(ph_label{.key = c_.name(), .text = c_.name(), .number = c_.number()}),
                   .nr_labels = c_.below(2)});
  }

  ph_sample* sample() {
    ph_sample made{.count = c_.number(),
                   .period = c_.number(),
                   .time = c_.known(200),
                   .stack_id = id(),
                   .context_id = id(),
                   .flags = c_.known(4)};
    if (c_.below(3) == 0) made.context = context();
    if (c_.below(3) == 0) {
      made.frames = c_.sized(ph_frame{.function = c_.name(),
                                      .file = c_.name(),
                                      .dso = c_.name(),
                                      .address = c_.below(9),
                                      .mode = c_.known(2),
                                      .flags = c_.known(2)});
      made.depth = 1;
    } else if (made.stack_id == 0) {
      for (std::uint64_t& address : addresses_) address = c_.rarely() ? 0 - std::uint64_t{128} : c_.below(9);
      made.addresses = addresses_.data();
      made.depth = c_.below(addresses_.size() + 1);
    }
    if (c_.below(3) == 0) {
      for (ph_branch& branch : branches_)
        branch = {sizeof branch, c_.below(3), c_.below(3), c_.known(3), c_.known(16), c_.known(16)};
      made.branches = branches_.data();
      made.nr_branches = c_.below(branches_.size() + 1);
    }
    return c_.sized(made);
  }

  ph_view_opts* view() {
    if (c_.below(2) == 0) return nullptr;
    return c_.sized(ph_view_opts{.flags = c_.known(48),
                                 .frame_key = c_.known(3),
                                 .max_stack = c_.known(3),
                                 .table = c_.known(4),
                                 .parent = c_.name(),
                                 .ignore_callees = c_.rarely() ? c_.name() : nullptr,
                                 .filters = c_.sized(ph_filter{.text = c_.name(),
                                                               .key = c_.name(),
                                                               .min = c_.number(),
                                                               .max = c_.number(),
                                                               .kind = c_.known(12)}),
                                 .nr_filters = c_.below(2),
                                 .aliases = c_.sized(ph_dso_alias{.from = c_.name(), .to = c_.name()}),
                                 .nr_aliases = c_.below(2)});
  }

  static int resolve(void* /*ctx*/, std::uint32_t depth, ph_frame* frame) {
    if (depth < frame->address % 3) frame->function = frame->file = depth == 0 ? "main" : "work";
    return frame->address == 8;
  }

  void change() {
    ph_evsel* added = nullptr;
    const auto discard = [](void*, const void*, std::size_t) { return 0; };
    switch (c_.below(12)) {
      case 0:
        return evlists_.replace(c_, [&](ph_evlist** out) {
          return ph_evlist__new(c_.sized(ph_evlist_opts{.drop = c_.below(2) * c_.known(256),
                                                        .time_quantum = c_.below(3),
                                                        .max_bytes = c_.below(3),
                                                        .resolve = c_.below(2) ? resolve : nullptr}),
                                out);
        });
      case 1:
        return expect(ph_evlist__add_evsel(
            evlist(), c_.sized(ph_evsel_opts{.name = c_.name(), .unit = c_.name()}), &added));
      case 2:
        return expect(ph_evlist__add_mapping(
            evlist(), c_.sized(ph_mapping{.start = c_.below(9),
                                          .end = c_.below(9),
                                          .path = c_.one_of({"/none/a", "[x]", nullptr}),
                                          .build_id = c_.one_of({nullptr, "ab", "x"})})));
      case 3: return expect(ph_evlist__intern_stack(evlist(), sample(), &ids_[c_.below(ids_.size())]));
      case 4: return expect(ph_evlist__intern_context(evlist(), context(), &ids_[c_.below(ids_.size())]));
      case 5: return expect(ph_evlist__release(evlist(), ids_[c_.below(ids_.size())]));
      case 6:
        for (std::uint32_t steps = c_.below(30); steps > 0; --steps)
          expect(ph_evlist__decay(evlists_.handles[0]));
        return;
      case 7:
        return expect(c_.below(4) == 0 ? ph_evlist__reset(evlist())
                                       : ph_evlist__remove_mappings(evlist(), 0));
      case 8: return expect(ph_evlist__merge(evlist(), evlist()));
      case 9:
        return expect(ph_evlist__read_bytes(evlist(), c_.rarely() ? nullptr : "a;b 5\nc -1\n", c_.below(12),
                                            c_.sized(ph_read_opts{.flags = c_.known(1)})));
      case 10:
        return expect(ph_evlist__write(
            evlist(), c_.rarely() ? nullptr : +discard, nullptr,
            c_.sized(ph_write_opts{.format = c_.one_of({"folded", "x", nullptr}), .view = view()})));
      default: feed();
    }
  }

  void feed() {
    ph_reader* reader = nullptr;
    ph_replay* replay = nullptr;
    std::uint64_t nr_left = 0;
    expect(ph_reader__new(
        evlist(),
        c_.sized(ph_read_opts{
            .times = c_.sized(ph_time_range{.start = c_.below(3), .end = c_.below(3), .flags = c_.known(2)}),
            .nr_times = c_.below(2)}),
        &reader));
    for (std::uint32_t calls = c_.below(4); calls > 0; --calls) {
      expect(c_.below(2) ? ph_reader__finish(reader)
                         : ph_reader__feed(reader, "PERFILE2\x10\0\0\0\0\0\0", c_.below(17)));
    }
    ph_reader__delete(reader);
    expect(ph_replay__new(evlist(), c_.one_of({"/none/a", nullptr}), c_.below(2), nullptr, &replay));
    expect(ph_replay__next(replay, &nr_left));
  }

  const ph_evsel_streams* streams() {
    const ph_evsel_streams* found = nullptr;
    expect(ph_evlist_streams__entry(streams_.any(c_), c_.known(1), &found));
    return found;
  }

  ph_callchain_opts* tree_opts() {
    return c_.sized(ph_callchain_opts{
        .min_percent = static_cast<double>(c_.number()), .mode = c_.known(3), .limit = c_.known(3)});
  }

  void snapshot() {
    switch (c_.below(8)) {
      case 0:
      case 1:
        return hists_.replace(c_, [&](ph_hists** out) {
          const char* sort =
              c_.one_of({nullptr, "", "sym", "{pid,tgid},srcline,parent", "label:main,time,cpu",
                         "symoff,cycles,addr_from", "weight,srcfile", "{"});
          const auto add_row = [](void*, void*, const ph_row* row) {
            return static_cast<int>(row->period == 6);
          };
          const ph_hist_entry_ops* ops =
              c_.below(4) == 0
                  ? c_.sized(ph_hist_entry_ops{.size = c_.below(9), .align = c_.below(9), .add_row = add_row})
                  : nullptr;
          return ph_evsel__create_hists(
              evsel(),
              c_.sized(ph_hists_opts{.sort = sort,
                                     .order = c_.one_of({nullptr, nullptr, "sample", "sym"}),
                                     .view = view(),
                                     .ops = ops,
                                     .flags = c_.known(16)}),
              out);
        });
      case 2:
        return streams_.replace(c_, [&](ph_evlist_streams** out) {
          return ph_evlist__create_streams(evlist(), c_.known(5), view(), out);
        });
      case 3:
        return blocks_.replace(
            c_, [&](ph_block_hists** out) { return ph_evsel__create_block_hists(evsel(), view(), out); });
      case 4:
        return trees_.replace(c_, [&](ph_callchain** out) {
          return ph_hists__create_callchain(hists_.any(c_), c_.known(3), tree_opts(), out);
        });
      case 5:
        return trees_.replace(c_, [&](ph_callchain** out) {
          return ph_diff__create_callchain(diffs_.any(c_), c_.known(3), c_.known(2), tree_opts(), out);
        });
      default:
        diffs_.replace(c_, [&](ph_diff** out) {
          const ph_hists* hists[] = {hists_.any(c_), hists_.any(c_)};
          const ph_block_hists* blocks[] = {blocks_.any(c_), blocks_.any(c_)};
          const ph_evsel_streams* paths[] = {streams(), streams()};
          const std::uint32_t kind = c_.below(4), nr_sides = c_.below(3);
          if (kind < 2)
            return ph_hists__create_diff(hists, nr_sides,
                                         c_.sized(ph_diff_opts{.weight = c_.number(),
                                                               .compute = c_.known(5),
                                                               .order = c_.known(2),
                                                               .flags = c_.known(2)}),
                                         out);
          return kind == 2 ? ph_block_hists__create_diff(blocks, nr_sides, out)
                           : ph_evsel_streams__create_diff(paths, nr_sides, out);
        });
    }
  }

  /// Calls a getter, whose last parameter is its result.
  template <typename Result, typename... Arguments>
  void get(auto getter, Arguments... arguments) {
    expect(getter(arguments..., c_.result<Result>()));
  }

  void read_results() {
    const std::uint32_t a = c_.known(4), b = c_.known(3);
    const char* text = nullptr;
    const void* ext = nullptr;
    switch (c_.below(6)) {
      case 0:
        get<ph_evlist_info>(ph_evlist__info, evlist());
        get<ph_evsel_info>(ph_evsel__info, evsel());
        get<ph_sort_key>(ph_sort_key__find, c_.name());
        get<ph_warning>(ph_evlist__warning_info, evlist(), a);
        return expect(ph_evlist__warning(evlist(), a, &text));
      case 1:
        get<ph_hists_info>(ph_hists__info, hists_.any(c_));
        get<ph_sort_key>(ph_hists__sort_key, hists_.any(c_), a);
        get<ph_hist_entry>(ph_hists__entry, hists_.any(c_), a);
        get<ph_hist_value>(ph_hists__value, hists_.any(c_), a);
        get<ph_hist_key>(ph_hists__key, hists_.any(c_), a, b);
        return expect(ph_hists__ext(hists_.any(c_), a, &ext));
      case 2:
        get<ph_callchain_node>(ph_callchain__node, trees_.any(c_), a);
        get<ph_frame>(ph_callchain__frame, trees_.any(c_), a, b);
        return get<ph_branch_stats>(ph_callchain__branch, trees_.any(c_), a, b);
      case 3:
        get<ph_evsel_streams_info>(ph_evsel_streams__info, streams());
        get<ph_stream>(ph_evsel_streams__stream, streams(), a);
        get<ph_frame>(ph_evsel_streams__frame, streams(), a, b);
        return get<ph_branch_stats>(ph_evsel_streams__branch, streams(), a, b);
      case 4:
        get<ph_block_hists_info>(ph_block_hists__info, blocks_.any(c_));
        get<ph_block>(ph_block_hists__block, blocks_.any(c_), a);
        return get<ph_frame>(ph_block_hists__range, blocks_.any(c_), a, c_.result<ph_frame>());
      default:
        get<ph_diff_info>(ph_diff__info, diffs_.any(c_));
        get<ph_diff_side>(ph_diff__side, diffs_.any(c_), a);
        get<ph_hist_entry>(ph_diff__entry, diffs_.any(c_), a);
        get<ph_diff_value>(ph_diff__value, diffs_.any(c_), a, b);
    }
  }

  Choices c_;
  Slots<ph_evlist, ph_evlist__delete> evlists_;
  Slots<ph_hists, ph_hists__delete> hists_;
  Slots<ph_callchain, ph_callchain__delete> trees_;
  Slots<ph_evlist_streams, ph_evlist_streams__delete> streams_;
  Slots<ph_block_hists, ph_block_hists__delete> blocks_;
  Slots<ph_diff, ph_diff__delete> diffs_;
  std::array<std::uint64_t, 4> ids_{};
  std::array<std::uint64_t, 4> addresses_{};
  std::array<ph_branch, 5> branches_{};
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  Host({bytes, size}).run();
  return 0;
}
