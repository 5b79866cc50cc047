#include "objects/jitdump_object.hpp"

#include "objects/base/runtime_names.hpp"
#include "objects/rule_cache.hpp"

namespace PERFHIST_NAMESPACE::objects {

template <typename Use>
void HeldJitdump::with_file(const Use& use) {
  const std::lock_guard lock(mutex_);
  const Result<RegularFile> file = file_ && file_->is_ours() ? file_->open() : reopen_();
  if (file.ok() && file->identity().inode == identity_.inode &&
      file->identity().generation == identity_.generation)
    use(*file);
}

Status HeldJitdump::update() {
  with_file([&](const RegularFile& file) {
    if (!failure_.ok()) return;
    if (!dump_) {
      Result<Jitdump> opened = Jitdump::open(file);
      // A runtime may map the file before it writes the header.
      if (opened.status().code() != ErrorCode::truncated) failure_ = opened.status();
      if (!opened.ok()) return;
      dump_ = *std::move(opened);
    }
    failure_ = dump_->read_more(file);
    if (failure_.ok()) failure_ = charge_.raise_to(dump_->bytes(), file.path());
    charge_.set(dump_->bytes());
  });
  const std::lock_guard lock(mutex_);
  return failure_;
}

std::optional<SourceLine> HeldJitdump::find_line(std::uint64_t offset, std::string& buffer) {
  std::optional<SourceLine> line;
  with_file([&](const RegularFile& file) {
    if (dump_) line = dump_->find_line(file, offset);
    if (line) line->file = buffer = line->file;
  });
  return line;
}

std::optional<detail::UnwindRule> HeldJitdump::find_rule(std::uint64_t offset) {
  std::optional<detail::UnwindRule> rule;
  with_file([&](const RegularFile& file) {
    if (dump_) rule = dump_->find_rule(file, offset);
  });
  return rule;
}

std::size_t HeldJitdump::read(std::uint64_t offset, std::span<char> buffer) {
  std::size_t size = 0;
  with_file([&](const RegularFile& file) {
    if (const Result<std::size_t> count = file.read(offset, buffer); count.ok()) size = *count;
  });
  return size;
}

void HeldJitdump::spill(BinaryCache& /*cache*/) {
  const std::lock_guard lock(mutex_);
  file_.reset();
}

namespace {

std::shared_ptr<HeldJitdump> held_jitdump_of(const detail::SharedDso& dso) {
  return std::static_pointer_cast<HeldJitdump>(dso.hold());
}

class JitdumpLog final : public detail::CodeLog {
 public:
  explicit JitdumpLog(detail::SharedDso dso) : dso_(std::move(dso)), held_(held_jitdump_of(dso_)) {}

  const detail::SharedDso& dso() const override { return dso_; }
  std::size_t update() override {
    static_cast<void>(held_->update());  // The object warns of a failure.
    return held_->with_index(std::size_t{0}, [](const Jitdump& dump) { return dump.loads().size(); });
  }
  detail::CodeLoad load(std::size_t index) const override {
    return held_->with_index(detail::CodeLoad(), [&](const Jitdump& dump) { return dump.loads()[index]; });
  }
  bool counts_ticks() const override {
    return held_->with_index(false, [](const Jitdump& dump) { return dump.counts_ticks(); });
  }
  std::int32_t pid() const override {
    return held_->with_index(0, [](const Jitdump& dump) { return dump.pid(); });
  }

 private:
  detail::SharedDso dso_;
  std::shared_ptr<HeldJitdump> held_;
};

class JitdumpObject final : public LoadedObject {
 public:
  JitdumpObject(std::shared_ptr<HeldJitdump> held, Complaints complaints, bool demangle)
      : held_(std::move(held)), complaints_(std::move(complaints)), demangle_(demangle) {
    JitdumpObject::refresh();
  }

  bool is_known() const override { return true; }

  std::optional<Symbol> find_symbol(std::uint64_t offset) override {
    return held_->with_index(std::optional<Symbol>(), [&](const Jitdump& dump) {
      std::optional<Symbol> symbol = dump.find_symbol(offset);
      if (!symbol) return symbol;
      text_ = symbol->name;
      if (demangle_) text_ = java_name(text_).value_or(text_);
      symbol->name = text_;
      return symbol;
    });
  }

  std::optional<SourceLine> find_line(std::uint64_t offset) override {
    return held_->find_line(offset, text_);
  }

  std::optional<detail::CodeFacts> read_code(std::uint64_t offset, std::span<char> buffer) override {
    const std::uint64_t end =
        held_->with_index(offset, [&](const Jitdump& dump) { return dump.end_of(offset); });
    return detail::CodeFacts{
        held_->read(offset, buffer.first(std::min<std::uint64_t>(buffer.size(), end - offset))),
        held_->with_index(0U, [](const Jitdump& dump) { return dump.machine(); })};
  }

  const detail::UnwindRule* find_rule(std::uint64_t offset) override {
    return rules_.find(offset, [&] { return held_->find_rule(offset); });
  }

  /// A place never changes its name.
  bool refresh() override {
    if (const Status status = held_->update(); !status.ok() && !std::exchange(has_complained_, true))
      complaints_.add({detail::WarningKind::bad_jitdump, status.message()});
    return false;
  }

 private:
  std::shared_ptr<HeldJitdump> held_;
  Complaints complaints_;
  bool demangle_;
  bool has_complained_ = false;
  std::string text_;
  RuleCache rules_;
};

}  // namespace

std::unique_ptr<detail::CodeLog> code_log_of(detail::SharedDso dso) {
  return std::make_unique<JitdumpLog>(std::move(dso));
}

std::unique_ptr<LoadedObject> jitdump_object(const detail::SharedDso& dso, Complaints complaints,
                                             bool demangle) {
  if (!dso.hold()) return std::make_unique<LoadedObject>();
  return std::make_unique<JitdumpObject>(held_jitdump_of(dso), std::move(complaints), demangle);
}

}  // namespace PERFHIST_NAMESPACE::objects
