#include "commands/write_to.hpp"

#include <exception>

#include "base/console.hpp"

namespace cli {
namespace {

/// What `write` throws cancels the library's call, and is thrown again after it.
void pour(const Writer& writer, const std::function<void(std::string_view)>& write) {
  std::exception_ptr failure;
  const Status status = writer([&](std::string_view bytes) {
    try {
      write(bytes);
    } catch (...) {
      failure = std::current_exception();
    }
    return !failure;
  });
  if (failure) std::rethrow_exception(failure);
  check(status);
}

}  // namespace

Writer writer_of(std::vector<Profile> profiles, const WriteOptions& options) {
  return [profiles = std::move(profiles), &options](const Sink& sink) {
    return profiles.size() == 1 ? write_profile(profiles[0], sink, options)
                                : write_diff(profiles, sink, options);
  };
}

void save_output(const Writer& writer, OutputFile& file) {
  pour(writer, [&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

bool print_output(const Writer& writer, std::string_view heading) {
  bool has_started = false;
  pour(writer, [&](std::string_view bytes) {
    if (!std::exchange(has_started, true)) write_to_stdout(heading);
    write_to_stdout(bytes);
  });
  return has_started;
}

void print_json(const Writer& writer, std::string_view members) {
  pour(writer, [&](std::string_view bytes) {
    if (!members.empty()) {
      write_to_stdout("{" + std::string(std::exchange(members, {})) + ",");
      bytes.remove_prefix(1);  // The document's own brace.
    }
    write_to_stdout(bytes);
  });
}

}  // namespace cli
