// The reader that a host feeds.
#include "read/perf/pipe_layout.hpp"

namespace PERFHIST_NAMESPACE {
namespace {

constexpr const char* kSource = "the perf stream";

class FedReader : public Reader {
 public:
  FedReader(Evlist& evlist, const ReadOptions& options)
      : destination_(evlist, options, kSource, true), pipe_(destination_) {
    destination_.check_options();
  }

  Status feed(std::string_view bytes) override {
    return step([&] {
      destination_.report_progress(nr_bytes_, 0);
      pipe_.feed(bytes);
      nr_bytes_ += bytes.size();
    });
  }

  Status finish() override {
    PERFHIST_TRY(step([&] { pipe_.finish(); }));
    failure_ = {ErrorCode::invalid, "the reader has finished"};
    return {};
  }

 private:
  template <typename Work>
  Status step(const Work& work) {
    PERFHIST_TRY(failure_);
    if (std::exchange(is_midway_, true)) return {ErrorCode::no_memory, "the reader ran out of memory before"};
    try {
      work();
    } catch (const read::ReadError& error) {
      failure_ = read::located(kSource, error).status;
      destination_.add_gaps({.is_truncated = failure_.code() == ErrorCode::truncated});
    }
    is_midway_ = false;
    return failure_;
  }

  read::Destination destination_;
  read::perf::PipeReader pipe_;
  std::uint64_t nr_bytes_ = 0;
  Status failure_;
  bool is_midway_ = false;
};

}  // namespace

Result<std::unique_ptr<Reader>> create_reader(Evlist& evlist, const ReadOptions& options) {
  try {
    return std::unique_ptr<Reader>(std::make_unique<FedReader>(evlist, options));
  } catch (const read::ReadError& error) {
    return error.status;
  }
}

}  // namespace PERFHIST_NAMESPACE
