#pragma once
#include <span>
#include <string>

#include "perfhist/write.hpp"
#include "write/core.hpp"

namespace PERFHIST_NAMESPACE::write {

/// What a format writes, and where to.
struct Job {
  WriterPort& port;
  std::span<const Evsel* const> evsels;
  const Sink& sink;
  const WriteOptions& options;
};

/// A sink has said stop.
struct Canceled {};

/// Output is handed on in pieces of about this size.
inline constexpr std::size_t kPieceSize = std::size_t{128} * 1024;

struct Format {
  const char* name;
  bool holds_one_event;
  void (*write)(const Job&);  ///< Throws `Canceled`.
};

extern const Format kPprof, kFolded;

}  // namespace PERFHIST_NAMESPACE::write
