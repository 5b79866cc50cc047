#include "perfhist/requests.hpp"

#include <absl/container/inlined_vector.h>

#include "evlist.hpp"
#include "options.hpp"
#include "perfhist/read.hpp"

using namespace perfhist;
using namespace perfhist::capi;

struct ph_requests : Requests {};

namespace {

const RequestGroup& group_at(const ph_requests* requests, std::uint32_t index) {
  const std::vector<RequestGroup>& groups = required(requests, "requests").groups;
  return groups[in_range(index, groups.size(), "group")];
}

const Cause& cause_at(const ph_requests* requests, std::uint32_t group, std::uint32_t index) {
  const std::vector<Cause>& causes = group_at(requests, group).causes;
  return causes[in_range(index, causes.size(), "cause")];
}

}  // namespace

// Any thread may call it, so it has buffers of its own.
int ph_evlist__add_spans(ph_evlist* evlist, const ph_span* spans, size_t nr_spans, size_t stride) {
  return guard(evlist, [&] {
    Evlist& self = required(evlist, "evlist").evlist;
    const InputArray given(spans, nr_spans, stride, "spans");
    absl::InlinedVector<Span, 8> converted;
    absl::InlinedVector<Label, 16> labels;
    std::size_t nr_labels = 0;
    ph_span copy;
    for (std::size_t index = 0; index < nr_spans; ++index) {
      if (given.at(index, copy).nr_labels > kMaxLabels) check(detail::too_many_labels());
      nr_labels += given.at(index, copy).nr_labels;
    }
    labels.reserve(nr_labels);  // So that they do not move.
    for (std::size_t index = 0; index < nr_spans; ++index) {
      const ph_span& span = given.at(index, copy);
      known_bits(span.reserved, 0, "span->reserved");
      const InputArray own(span.labels, span.nr_labels, span.label_stride, "labels");
      for (std::size_t at = 0; at < span.nr_labels; ++at) labels.push_back(to_label(own[at]));
      converted.push_back({sized_text(span.name, span.name_size), span.start, span.end, span.tid,
                           span.request, std::span(labels).last(span.nr_labels)});
    }
    check(self.add_spans(converted));
  });
}

int ph_evlist__read_spans(ph_evlist* evlist, const char* path) {
  return guard(evlist,
               [&] { check(read_spans(required(evlist, "evlist").evlist, &required(path, "path"))); });
}

int ph_evlist__create_requests(ph_evlist* evlist, const ph_requests_opts* opts, ph_requests** requests) {
  return guard(evlist, [&] {
    ph_requests*& out = cleared(requests, "requests");
    Evlist& self = required(evlist, "evlist").evlist;
    RequestsOptions converted = to_requests_options(opts);
    converted.view = to_view(options(opts, "opts").view);
    out = new ph_requests{take(create_requests(self, converted))};
  });
}

void ph_requests__delete(ph_requests* requests) { delete requests; }

int ph_requests__info(const ph_requests* requests, ph_requests_info* info) {
  return guard([&] {
    const Requests& self = required(requests, "requests");
    output(info, "info",
           {.nr_outside = self.nr_outside,
            .nr_groups = static_cast<std::uint32_t>(self.groups.size()),
            .flags = flag_if(self.has_waits, PH_REQUESTS_WAITS) |
                     flag_if(self.has_estimated_times, PH_REQUESTS_ESTIMATES)});
  });
}

int ph_requests__group(const ph_requests* requests, uint32_t index, ph_request_group* group) {
  return guard([&] {
    const RequestGroup& found = group_at(requests, index);
    output(group, "group",
           {.name = found.name.c_str(),
            .count = found.count,
            .median = found.median,
            .p99 = found.p99,
            .worst = found.worst,
            .nr_slow = found.nr_slow,
            .nr_usual = found.nr_usual,
            .usual_mean = found.usual_mean,
            .difference = found.difference,
            .remainder = found.remainder,
            .preempted = found.preempted,
            .between_spans = found.between_spans,
            .unsampled = found.unsampled,
            .nr_causes = static_cast<std::uint32_t>(found.causes.size()),
            .nr_listed = static_cast<std::uint32_t>(found.slow.size()),
            .is_inner = found.is_inner});
  });
}

int ph_requests__slow(const ph_requests* requests, uint32_t group, uint32_t index, ph_span* request) {
  return guard([&] {
    const RequestGroup& named = group_at(requests, group);
    const SlowRequest& found = named.slow[in_range(index, named.slow.size(), "request")];
    output(request, "request",
           {.name = named.name.c_str(),
            .start = found.start,
            .end = found.start + found.duration,
            .request = found.id,
            .tid = found.tid});
  });
}

int ph_requests__cause(const ph_requests* requests, uint32_t group, uint32_t index, ph_cause* cause) {
  return guard([&] {
    const Cause& found = cause_at(requests, group, index);
    const auto function_of = [](const ThreadPart& part) { return part.path[part.cause].function.data(); };
    ph_cause converted{.function = function_of(found),
                       .period = found.period,
                       .usual_period = found.usual_period,
                       .nr_requests = found.nr_requests,
                       .state = static_cast<std::uint32_t>(found.state),
                       .nr_frames = static_cast<std::uint32_t>(found.path.size()),
                       .frame = found.cause,
                       .ending = static_cast<std::uint32_t>(
                           found.ending.value_or(found.waker ? Waker::thread : Waker::unknown))};
    if (found.waker) {
      converted.waker_function = function_of(*found.waker);
      converted.waker_period = found.waker->period;
      converted.waker_tid = found.waker->tid;
      converted.waker_state = static_cast<std::uint32_t>(found.waker->state);
      converted.nr_waker_frames = static_cast<std::uint32_t>(found.waker->path.size());
      converted.is_waker_a_guess = found.waker->is_guess;
    }
    output(cause, "cause", converted);
  });
}

int ph_requests__frame(const ph_requests* requests, uint32_t group, uint32_t cause, uint32_t index,
                       ph_frame* frame) {
  return guard([&] {
    const Cause& found = cause_at(requests, group, cause);
    const std::size_t own = found.path.size();
    in_range(index, own + (found.waker ? found.waker->path.size() : 0), "frame");
    output(frame, "frame",
           from_frame(found.waker && index >= own ? found.waker->path[index - own] : found.path[index]));
  });
}
