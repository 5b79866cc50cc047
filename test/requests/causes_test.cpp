// Made-up servers, which are sampled as a timer would, and whose true times are known.
#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "perfhist/requests.hpp"
#include "support/catch.hpp"

namespace {

using namespace perfhist;
constexpr std::uint64_t kUs = 1000, kMs = 1000 * kUs, kPeriod = 250 * kUs;

class Server {
 public:
  explicit Server(const char* unit = "nanoseconds", std::int64_t period = kPeriod)
      : cpu_(evlist.add_evsel("cpu", unit)), period_(period) {}

  /// `path` is outermost first, below `clone3`, `main` and `handle`.
  void run(std::vector<const char*> path, std::uint64_t time) {
    const std::vector<Frame> frames = frames_of(std::move(path));
    for (std::uint64_t at = (now + kPeriod - 1) / kPeriod * kPeriod; at < now + time; at += kPeriod)
      is_ok &= cpu_.add({.weight = {1, period_}, .time = at, .context = {.tid = tid}, .frames = frames}).ok();
    now += time;
  }

  void wait(std::vector<const char*> path, std::uint64_t time, const char* state = "blocked",
            std::int32_t waker = -1) {
    if (waits_ == nullptr) waits_ = &evlist.add_evsel_of_spans("waits");
    const Label labels[] = {{"state", state}, {"waker", std::nullopt, waker}};
    is_ok &= waits_
                 ->add({.weight = {1, static_cast<std::int64_t>(time)},
                        .time = now,
                        .context = {.tid = tid, .labels = std::span(labels).first(waker < 0 ? 1 : 2)},
                        .frames = frames_of(std::move(path))})
                 .ok();
    now += time;
  }

  template <typename Work>
  void span(const char* name, std::uint64_t request, const Work& work) {
    Span made{name, now, 0, tid, request};
    work();
    made.end = now;
    is_ok &= evlist.add_spans({&made, 1}).ok();
  }

  RequestGroup group(const RequestsOptions& options = {}, std::size_t index = 0) {
    const Result<Requests> made = create_requests(evlist, options);
    REQUIRE((is_ok && made.ok()));
    requests = *made;
    const RequestGroup& found = requests.groups.at(index);
    std::int64_t sum = found.remainder;
    for (const Cause& cause : found.causes) sum += cause.period;
    CHECK(sum == found.difference);
    return found;
  }

  Evlist evlist{{.time_log = true}};
  Requests requests;
  std::uint64_t now = kMs;
  std::int32_t tid = 1;
  bool is_ok = true;

 private:
  static std::vector<Frame> frames_of(std::vector<const char*> path) {
    path.insert(path.begin(), {"main", "handle"});
    std::vector<Frame> frames;
    for (std::size_t at = path.size(); at-- > 0;) frames.push_back({.function = path[at]});
    frames.push_back({.function = "clone3", .dso = "/usr/lib/libc.so.6"});
    return frames;
  }

  Evsel& cpu_;
  Evsel* waits_ = nullptr;
  std::int64_t period_;
};

/// In milliseconds.
std::map<std::string, double> causes_of(const RequestGroup& group) {
  std::map<std::string, double> found;
  for (const Cause& cause : group.causes)
    found[std::string(cause.path[cause.cause].function)] = static_cast<double>(cause.period) / kMs;
  return found;
}

TEST_CASE("a slow lock and a rare path are named, and what all requests run is not", "[requests]") {
  const bool hops = GENERATE(false, true);
  std::mt19937 chance(GENERATE(1U, 2U));
  Server server;
  for (std::uint64_t id = 1; id <= 3000; ++id) {
    server.tid = 1;
    const auto second_half = [&] {
      if (id % 300 == 7) server.run({"regex_backtrack", "spin"}, 45 * kMs);
      server.run({"render", "spin"}, 800 * kUs + chance() % (400 * kUs));
    };
    server.span("get", id, [&] {
      server.wait({"cache_get"}, id % 150 == 9 ? 45 * kMs : kUs);
      if (!hops) second_half();
    });
    server.tid = 2;
    server.now += 10 * kUs;
    if (hops) server.span("get", id, second_half);
  }
  const RequestGroup group = server.group();
  CHECK(std::tuple(group.count, group.nr_slow, group.nr_usual) == std::tuple(3000, 30, 2970));
  auto causes = causes_of(group);
  CHECK(causes.size() == 2);
  CHECK(causes["cache_get"] == Approx(30).epsilon(0.01));
  CHECK(causes["regex_backtrack"] == Approx(15).epsilon(0.01));
  CHECK(std::tuple(group.causes[0].state, group.causes[0].nr_requests, group.causes[1].nr_requests) ==
        std::tuple(ThreadState::blocked, 20, 10));
}

TEST_CASE("what is spread thinly beside a cause is not named after a start-up frame", "[requests]") {
  Server server;
  for (std::uint64_t id = 1; id <= 3000; ++id) {
    server.span("get", id, [&] {
      const bool is_slow = id % 100 == 7;
      if (is_slow) server.run({"regex_backtrack"}, 45 * kMs);
      for (const char* step : {"a", "b", "c", "d", "e", "f", "g", "h"})
        server.run({step}, (is_slow ? 6 : 1) * kPeriod);
    });
  }
  const RequestGroup group = server.group();
  CHECK(causes_of(group) == std::map<std::string, double>{{"regex_backtrack", 45}});
  CHECK(group.remainder == kPeriod * 8 * 5);
}

TEST_CASE("a slow machine, a lost CPU and chance name nothing", "[requests]") {
  std::mt19937 chance(GENERATE(range(0U, 20U)));
  std::lognormal_distribution<double> slowdown(0, 0.25);
  Server server;
  for (int count = 0; count < 1500; ++count) {
    server.span("get", 0, [&] {
      const double factor = slowdown(chance);
      for (const auto& [function, time] : {std::pair("parse", 100), {"render", 900}, {"reply", 30}})
        server.run({function}, static_cast<std::uint64_t>(factor * time * kUs));
      if (chance() % 400 == 0) server.wait({"render"}, 4 * kMs, "preempted");
    });
  }
  CHECK(causes_of(server.group()).empty());
}

TEST_CASE("two rare paths through one helper are two causes, and a shared function can be one",
          "[requests]") {
  Server server;
  for (int count = 0; count < 2000; ++count) {
    server.span("get", 0, [&] {
      if (count % 200 == 0) server.run({"rehash", "copy"}, 30 * kMs);
      if (count % 200 == 1) server.run({"compact", "copy"}, 20 * kMs);
      server.run({"render"}, kMs);
    });
    server.span("put", 0, [&] { server.run({"parse"}, (count % 100 == 0 ? 10 : 1) * kMs / 2); });
  }
  CHECK(causes_of(server.group()) == std::map<std::string, double>{{"rehash", 15}, {"compact", 10}});
  CHECK(causes_of(server.group({}, 1)) == std::map<std::string, double>{{"parse", 4.5}});
  const RequestGroup above = server.group({.name = "get", .slow_above = 21 * kMs});
  CHECK(std::tuple(above.median, above.p99, above.worst, above.nr_slow) ==
        std::tuple(kMs, kMs, 31 * kMs, 10));
  CHECK(causes_of(above) == std::map<std::string, double>{{"rehash", 30}});
}

TEST_CASE("a caller that all requests pass through unsampled is not named", "[requests]") {
  Server server;
  for (int count = 0; count < 1000; ++count) {
    server.span("get", 0, [&] {
      server.run({"render", "spin"}, kMs);
      if (count % 100 == 0) server.run({"stage", "dispatch", "rare", "spin"}, 20 * kMs);
    });
  }
  CHECK(causes_of(server.group()) == std::map<std::string, double>{{"rare", 20}});
  CHECK(causes_of(server.group({.view = {.filters = {{FilterKind::focus, "rare"}}, .hide = "spin"}})) ==
        std::map<std::string, double>{{"rare", 20}});
}

/// Of 3000 requests, which are otherwise too quick to be sampled, `slow(0)` to `slow(19)` are spread evenly.
template <typename Slow>
RequestGroup dispatched(Server& server, const Slow& slow) {
  for (int count = 0; count < 3000; ++count) {
    server.now += kPeriod - server.now % kPeriod + kUs;
    server.span("command", 0,
                [&] { count % 150 == 0 ? slow(count / 150) : server.run({"call", "get"}, kUs); });
  }
  return server.group({.slow_above = 100 * kUs});
}

TEST_CASE("what different requests run under one dispatcher are different causes", "[requests]") {
  const std::uint64_t populate = GENERATE(40U, 100U, 400U);
  Server server;
  const RequestGroup group = dispatched(server, [&](int index) {
    if (index == 0) return server.run({"call", "populate", "copy"}, populate * kMs);
    server.run({"call", "keys", "next"}, 10 * kMs);
    server.run({"call", "keys", "copy"}, 10 * kMs);
  });
  CHECK(causes_of(group) ==
        std::map<std::string, double>{{"keys", 19}, {"populate", static_cast<double>(populate) / 20}});
  for (const Cause& cause : group.causes)
    CHECK(cause.nr_requests == (cause.path[cause.cause].function == "keys" ? 19 : 1));
}

TEST_CASE("a dispatcher may call another, and what is too small for a cause is the remainder", "[requests]") {
  Server server;
  const RequestGroup group = dispatched(server, [&](int index) {
    if (index == 0) return server.run({"call", "info"}, 10 * kMs);
    if (index < 10) return server.run({"call", "keys"}, 20 * kMs);
    server.run({"call", "debug", index < 15 ? "populate" : "reload"}, 20 * kMs);
  });
  CHECK(causes_of(group) == std::map<std::string, double>{{"keys", 9}, {"populate", 5}, {"reload", 5}});
}

TEST_CASE("the steps of one job are one cause, however few samples each has", "[requests]") {
  std::mt19937 chance(GENERATE(range(0U, 10U)));
  const int nr_samples = GENERATE(1, 2, 4, 40);
  Server server;
  const RequestGroup group = dispatched(server, [&](int /*index*/) {
    for (int count = 0; count < nr_samples; ++count)
      server.run({"call", "rebuild", chance() % 2 == 0 ? "hash" : "copy"}, kPeriod);
  });
  CHECK(causes_of(group) == std::map<std::string, double>{{"rebuild", 0.25 * nr_samples}});
}

TEST_CASE("a batch is kept and dropped by its requests, in any order", "[requests]") {
  Evlist evlist({.max_bytes = 1 << 20, .time_log = true, .slowest_requests = 1});
  std::vector<Span> spans;
  for (const std::int32_t tid : {1, 2}) {
    for (std::uint64_t id = 1; id <= 4000; ++id) {
      const std::uint64_t start = id * kMs + (tid == 1 ? 0 : id == 5 ? 100 * kMs : kUs);
      spans.push_back({tid == 1 ? "get" : "reply", start, start + kUs, tid, id});
    }
  }
  REQUIRE(evlist.add_spans(spans).ok());
  const Span later[] = {{"get", 5000 * kMs, 5002 * kMs, 1}, {"query", 5000 * kMs, 5001 * kMs, 1, 9999}};
  REQUIRE(evlist.add_spans(later).ok());
  const Requests requests = *create_requests(evlist);
  CHECK(std::ranges::count(requests.groups, false, &RequestGroup::is_inner) == 1);
  CHECK(std::tuple(requests.groups[0].median, requests.groups[0].worst) ==
        std::tuple(2 * kUs, 100 * kMs + kUs));
  CHECK(requests.groups[0].count > 1000);
}

TEST_CASE("a wait goes on to the thread that ends it, unless that only lacked a CPU", "[requests]") {
  const std::string state = GENERATE("running", "preempted");
  Server server;
  for (int count = 0; count < 200; ++count) {
    server.span("get", 0, [&] {
      server.wait({"render"}, kMs, "running");
      if (count % 100 != 50) return;
      server.tid = 9;
      server.wait({"cache_get", "rebuild", "render"}, 20 * kMs, state.c_str());
      server.tid = 1;
      server.now -= 20 * kMs;
      server.wait({"cache_get"}, 20 * kMs, "blocked", 9);
    });
  }
  const RequestGroup group = server.group();
  REQUIRE(group.causes.size() == (state == "running" ? 1 : 0));
  for (const Cause& cause : group.causes) {
    const ThreadPart waker = cause.waker.value_or(ThreadPart());
    CHECK(std::tuple(waker.tid, waker.period, waker.path.at(waker.cause).function) ==
          std::tuple(9, 20 * kMs, "rebuild"));
  }
}

TEST_CASE("what no sample shows is said to be so, and cycles become time", "[requests]") {
  Server server("", 700'000);
  for (std::uint64_t id = 1; id <= 400; ++id) {
    server.span("get", id, [&] {
      server.run({"render"}, kMs);
      if (id % 100 == 0) server.run({"rehash"}, 10 * kMs), server.now += 7 * kMs;
    });
    server.now += id % 100 == 0 ? 5 * kMs : 0;
    server.span("get", id, [] {});
  }
  const RequestGroup group = server.group();
  CHECK(causes_of(group) == std::map<std::string, double>{{"rehash", 10}});
  CHECK(std::tuple(group.unsampled, group.between_spans) == std::tuple(7 * kMs, 5 * kMs));
  CHECK((server.requests.has_estimated_times && !server.requests.has_waits));
}

TEST_CASE("spans under one for a whole thread are compared by their own names", "[requests]") {
  Server server;
  server.span("worker", 0, [&] {
    for (int count = 0; count < 300; ++count)
      server.span("job", 0,
                  [&] { count % 100 == 0 ? server.run({"rehash"}, 9 * kMs) : server.run({"work"}, kMs); });
  });
  const RequestGroup jobs = server.group({}, 1);
  CHECK(std::tuple(jobs.name, jobs.is_inner, jobs.count) == std::tuple("job", true, 300));
  CHECK(causes_of(jobs) == std::map<std::string, double>{{"rehash", 9}});
  CHECK(server.requests.groups[0].nr_slow == 0);
}

}  // namespace
