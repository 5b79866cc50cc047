#include <filesystem>
#include <memory>

#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_call.hpp"
#include "flags/shared_flags.hpp"
#include "model/default_input.hpp"
#include "model/git_revision.hpp"
#include "report/base/parse.hpp"

namespace cli {
namespace {

constexpr const char* kAnnotateExamples = R"(The arguments are [FUNCTION], or with --diff OLD NEW [FUNCTION].

Examples:
  perfhist annotate                       The hot lines of the ten hottest functions
  perfhist annotate --asm parse           Each instruction of parse
  perfhist annotate --diff old.data new.data --old-source HEAD~1
                                          Which lines got slower)";

/// Where one build's sources are. It must not move once `opts` was called.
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

  ph_annotation_opts opts(ph_annotation_opts shared, const std::vector<std::string>& folders) {
    if (own_folder_) folders_.push_back(own_folder_->c_str());
    for (const std::string& folder : folders) folders_.push_back(folder.c_str());
    folders_.push_back(nullptr);
    shared.source_dirs = folders_.data();
    if (own_folder_) shared.prefix_maps = nullptr;  // They would come first.
    if (!revision_) return shared;
    shared.ctx = &*revision_;
    shared.open_source = [](void* revision, ph_file_request* request) {
      request->descriptor = static_cast<GitRevision*>(revision)->open(request->path);
      return 0;
    };
    return shared;
  }

 private:
  std::optional<std::string> own_folder_;
  std::optional<GitRevision> revision_;
  std::vector<const char*> folders_;
};

struct Annotate : DiffSettings {
  std::optional<std::string> function;
  std::vector<std::string> arguments, source_dirs, prefix_maps;
  Sources old_sources, new_sources;
  std::uint32_t max_functions = 0;
  bool is_diff = false, assembly = false, source = true, intel = false, has_old_sources = false;

  Flags flags() {
    const Flags own = {
        text_flag("-s,--symbol", "FUNCTION", "Only this function", function),
        {"--max-functions", "N", "The N hottest functions (10)",
         [this](const std::string& value) { max_functions = parse_count(value, 1); }},
        switch_flag("--asm", "Show each instruction, with the source between", assembly),
        switch_flag("--source", "Read source files (the default)", source),
        switch_flag("--no-source", "Read no source file", source, false),
        {"-M,--disassembler-style", "att|intel", "The syntax of x86 (att)",
         [this](const std::string& value) {
           if (value != "att" && value != "intel") throw UsageError("the style is att or intel");
           intel = value == "intel";
         }},
        {"--percent-limit", "PERCENT", "Hide lines under this share of their function (0.5)",
         [this](const std::string& value) { hists.percent_limit = parse_percent(value); }},
        switch_flag("--inline", "Also show the lines of inlined code", hists.view.inlines),
        {"--source-dir", "DIR", "Look for sources under this folder",
         [this](const std::string& value) {
           if (std::error_code ignored; !std::filesystem::is_directory(value, ignored))
             throw UsageError("'" + value + "' is not a folder");
           source_dirs.push_back(value);
         }},
        {"--prefix-map", "OLD=NEW", "Look for the sources of the folder OLD in NEW",
         [this](const std::string& value) {
           if (value.find('=') == std::string::npos) throw UsageError("'" + value + "' is not OLD=NEW");
           prefix_maps.push_back(value);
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
        switch_flag("--no-guess-functions", "Leave code with no symbols out", input.guess_functions, false),
        switch_flag("--json", "Print JSON", json),
    };
    return join({input_flags(input), own, without_clashes(view_flags(hists.view), own)});
  }

  void settle() {
    const std::size_t nr_files = is_diff ? 2 : 0;
    if (arguments.size() < nr_files || arguments.size() > nr_files + (function ? 0 : 1))
      throw UsageError(is_diff ? "--diff takes OLD NEW [FUNCTION]"
                               : "name one function; the profile goes after -i");
    if (is_diff && (assembly || input.is_path_given))
      throw UsageError("--diff goes with neither --asm nor -i");
    if (has_old_sources && !is_diff) throw UsageError("--old-source needs --diff");
    if (arguments.size() > nr_files) function = arguments.back();
    if (!is_diff) choose_default_input(input);
    paths = is_diff ? std::vector{arguments[0], arguments[1]} : std::vector{input.path};
    if (input.symfs) prefix_maps.push_back("/=" + *input.symfs);
    subject = assembly ? Subject::kAssembly : Subject::kLines;
    quiet = input.quiet;
  }

  int run(Output& out) {
    settle();
    std::vector<ProfileFile> profiles;
    profiles.reserve(paths.size());
    const Needs needs{PH_DIM_CALLCHAIN | PH_DIM_BLOCKS | hists.view.needs()};
    for (const std::string& path : paths) profiles.emplace_back(input, needs, path, start_progress_bar);
    choose_events(profiles);

    const std::vector<const char*> maps = null_terminated(prefix_maps);
    const auto flag_if = [](bool is_set, std::uint32_t flag) { return is_set ? flag : 0; };
    const ph_annotation_opts shared{
        .sz = sizeof shared,
        .function = function ? function->c_str() : nullptr,
        .prefix_maps = maps.data(),
        .max_functions = max_functions,
        .flags = flag_if(!source, PH_ANNOTATION_NO_SOURCE) | flag_if(intel, PH_ANNOTATION_INTEL) |
                 flag_if(hists.view.inlines == true, PH_ANNOTATION_INLINED_LINES)};
    const ph_annotation_opts before = old_sources.opts(shared, source_dirs),
                             after = new_sources.opts(shared, source_dirs);
    hists.view.inlines.reset();
    WriteCall call = is_diff ? WriteCall(*this, profiles) : WriteCall(*this, profiles[0]);
    call.opts.annotation = &after;
    call.opts.baseline_annotation = &before;
    call.warn = [&](const char* text) { profiles[0].add_warning(text); };
    return show(profiles, out, [&] { call.print(out); });
  }
};

}  // namespace

Command annotate_command() {
  const auto annotate = std::make_shared<Annotate>();
  annotate->input.guess_functions = true;
  annotate->hists.percent_limit = 0.5;
  return {.name = "annotate",
          .summary = "Show which lines and instructions of a function are hot, or got slower",
          .examples = kAnnotateExamples,
          .flags = annotate->flags(),
          .run = [annotate](Output& out) { return annotate->run(out); },
          .take_argument = [annotate](const std::string& word) { annotate->arguments.push_back(word); }};
}

}  // namespace cli
