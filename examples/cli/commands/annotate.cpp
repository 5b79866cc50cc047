#include <filesystem>
#include <memory>

#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_to.hpp"
#include "flags/shared_flags.hpp"
#include "flags/values.hpp"
#include "model/default_input.hpp"
#include "model/git_revision.hpp"

namespace cli {
namespace {

constexpr const char* kAnnotateExamples = R"(The arguments are [FUNCTION], or with --diff OLD NEW [FUNCTION].

Examples:
  perfhist annotate                       The hot lines of the ten hottest functions
  perfhist annotate --asm parse           Each instruction of parse
  perfhist annotate --diff old.data new.data --old-source HEAD~1
                                          Which lines got slower)";

/// Where one build's sources are.
class Sources {
 public:
  /// A folder, or else a revision.
  void choose(const std::string& name) {
    if (std::error_code ignored; std::filesystem::is_directory(name, ignored)) {
      own_folder_ = name;
    } else if (revision_ = GitRevision::find(name); !revision_) {
      throw UsageError("'" + name + "' is neither a folder nor a revision of this git repository");
    }
  }

  AnnotationOptions added_to(AnnotationOptions shared) const {
    if (own_folder_) {
      shared.source_dirs.insert(shared.source_dirs.begin(), *own_folder_);
      shared.prefix_maps.clear();  // They would come first.
    }
    if (revision_)
      shared.open_source = [revision = *revision_](const FileRequest& request) {
        return revision.open(request.path);
      };
    return shared;
  }

 private:
  std::optional<std::string> own_folder_;
  std::optional<GitRevision> revision_;
};

struct Annotate : DiffSettings {
  AnnotationOptions annotation;
  std::vector<std::string> arguments;
  Sources old_sources, new_sources;
  bool is_diff = false, assembly = false, has_old_sources = false;

  Flags flags() {
    const Flags own = {
        text_flag("-s,--symbol", "FUNCTION", "Only this function", annotation.function),
        {"--max-functions", "N", "The N hottest functions (10)",
         [this](const std::string& value) { annotation.max_functions = count_in(value, 1); }},
        switch_flag("--asm", "Show each instruction, with the source between", assembly),
        switch_flag("--source", "Read source files (the default)", annotation.source),
        switch_flag("--no-source", "Read no source file", annotation.source, false),
        {"-M,--disassembler-style", "att|intel", "The syntax of x86 (att)",
         [this](const std::string& value) {
           if (value != "att" && value != "intel") throw UsageError("the style is att or intel");
           annotation.intel_syntax = value == "intel";
         }},
        {"--percent-limit", "PERCENT", "Hide lines under this share of their function (0.5)",
         [this](const std::string& value) { report.percent_limit = percent_in(value); }},
        switch_flag("--inline", "Also show the lines of inlined code", view.inlines, Inlines::expanded),
        {"--source-dir", "DIR", "Look for sources under this folder",
         [this](const std::string& value) {
           if (std::error_code ignored; !std::filesystem::is_directory(value, ignored))
             throw UsageError("'" + value + "' is not a folder");
           annotation.source_dirs.push_back(value);
         }},
        {"--prefix-map", "OLD=NEW", "Look for the sources of the folder OLD in NEW",
         [this](const std::string& value) {
           const auto [from, to] = old_and_new_in(value);
           annotation.prefix_maps.push_back({from, to});
         }},
        switch_flag("--diff", "Compare the lines of two profiles", is_diff),
        {"--old-source", "DIR|REVISION", "With --diff, the sources of OLD",
         [this](const std::string& value) {
           old_sources.choose(value);
           has_old_sources = true;
         }},
        {"--new-source", "DIR|REVISION", "The sources of NEW, or of the one profile",
         [this](const std::string& value) { new_sources.choose(value); }},
        {"-e,--event", "NAME", "Show only this event",
         [this](const std::string& name) { event_names = {name}; }},
        switch_flag("--no-guess-functions", "Leave code with no symbols out", input.symbols.guess_functions,
                    false),
        json_flag(*this),
    };
    return join({input_flags(*this), own, without_clashes(view_flags(*this), own), span_flags(*this)});
  }

  void settle() {
    const std::size_t nr_files = is_diff ? 2 : 0;
    if (arguments.size() < nr_files || arguments.size() > nr_files + (annotation.function ? 0 : 1))
      throw UsageError(is_diff ? "--diff takes OLD NEW [FUNCTION]"
                               : "name one function; the profile goes after -i");
    if (is_diff && (assembly || input.is_path_given))
      throw UsageError("--diff goes with neither --asm nor -i");
    if (has_old_sources && !is_diff) throw UsageError("--old-source needs --diff");
    if (arguments.size() > nr_files) annotation.function = arguments.back();
    if (!is_diff) choose_default_input(input);
    paths = is_diff ? std::vector{arguments[0], arguments[1]} : std::vector{input.path};
    report.subject = assembly ? Subject::assembly : Subject::lines;

    if (!input.symbols.symfs.empty()) annotation.prefix_maps.push_back({"/", input.symbols.symfs});
    annotation.inlined_lines = std::exchange(view.inlines, Inlines::as_given) == Inlines::expanded;
    report.baseline_annotation = old_sources.added_to(annotation);
    report.annotation = new_sources.added_to(annotation);
  }

  int run() {
    settle();
    const ReportPlan plan = take(is_diff ? plan_diff(*this) : plan_profile(*this));
    for (const std::string& path : paths) read_file(input, plan, path);
    std::vector<ProfileFile>& files = files_kept_until_exit();
    choose_events(files);
    report.warn = [&](std::string_view text) { files[0].add_warning(text); };
    return show(files, [&] { print_output(writer_of({files.begin(), files.end()}, *this)); });
  }
};

}  // namespace

Command annotate_command() {
  const auto annotate = std::make_shared<Annotate>();
  annotate->input.symbols.guess_functions = true;
  annotate->report.percent_limit = 0.5;
  return {.name = "annotate",
          .summary = "Show which lines and instructions of a function are hot, or got slower",
          .examples = kAnnotateExamples,
          .flags = annotate->flags(),
          .run = [annotate] { return annotate->run(); },
          .take_argument = [annotate](const std::string& word) { annotate->arguments.push_back(word); }};
}

}  // namespace cli
