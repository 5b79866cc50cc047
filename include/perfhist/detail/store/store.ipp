#pragma once
#include <absl/hash/hash.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/stable_name.hpp"
#include "perfhist/detail/store/store.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION Store::Store() {
  for (const std::string_view text : {"", "[unknown]", "[other]"}) intern(text);
  intern(SharedDso(Dso{.kind = DsoKind::anonymous, .path = kUnknownDsoName, .name = kUnknownDsoName}));
  intern(Source{});
  intern_label_set({});
}

[[gnu::noinline]] PERFHIST_FUNCTION StringId Store::intern(std::string_view text) {
  return intern_in(
      strings_, text.size(), hash_text(text), [&](StringId id) { return tables_.strings[id] == text; },
      [&] {
        char* copy = tables_.characters[tables_.characters.allocate(text.size() + 1)];
        *std::copy(text.begin(), text.end(), copy) = '\0';
        return tables_.strings.push_back({copy, text.size()});
      });
}

[[gnu::noinline]] PERFHIST_FUNCTION DsoId Store::intern(const SharedDso& dso) {
  const DsoId found = intern_in(
      dsos_, sizeof(Dso), dso.hash(), [&](DsoId id) { return tables_.dsos[id].dso == dso; },
      [&] {
        return tables_.dsos.push_back(
            {dso, intern(dso->name), dso->kind == DsoKind::kernel ? dso->base : 0, dso.map_size()});
      });
  if (found != kNoId) tables_.dsos[found].dso.learn_from(dso);
  return found;
}

PERFHIST_FUNCTION SourceId Store::intern(const Source& source, bool is_stable) {
  tables_.has_inlined_frames |= source.inlined;
  return intern_in(
      sources_, sizeof source, absl::HashOf(source),
      [&](SourceId id) { return tables_.sources[id] == source; },
      [&] { return tables_.sources.push_back(with_stable_name(source, is_stable)); });
}

[[gnu::noinline]] PERFHIST_FUNCTION ContextId Store::intern(const ContextRecord& context) {
  return intern_record(contexts_, tables_.contexts, context);
}

PERFHIST_FUNCTION LabelId Store::intern(const Label& label) {
  const LabelRecord record{intern(label.key), label.text ? intern(*label.text) : kNoId,
                           label.text ? 0 : label.number};
  // A refused text must not make the label pass for a number.
  return label.text && record.text == kNoId ? kNoId : intern_record(labels_, tables_.labels, record);
}

[[gnu::noinline]] PERFHIST_FUNCTION LabelSetId Store::intern_label_set(std::span<LabelId> ids) {
  std::sort(ids.begin(), ids.end());
  const std::span<const LabelId> set(ids.begin(), std::unique(ids.begin(), ids.end()));
  return intern_in(
      label_sets_, set.size_bytes(), hash_ids(set),
      [&](LabelSetId id) { return std::ranges::equal(tables_.label_set(id), set); },
      [&] {
        const LabelSetId id = tables_.label_sets.allocate(1 + set.size());
        *tables_.label_sets[id] = static_cast<LabelId>(set.size());
        std::copy(set.begin(), set.end(), tables_.label_sets[id] + 1);
        return id;
      });
}

PERFHIST_FUNCTION std::size_t Store::bytes() const {
  return tables_.bytes() + last_seen_.bytes() + expansions_.bytes() + leaves_.bytes() +
         sum_over_indexes([](const auto& index) { return index.bytes(); });
}

PERFHIST_FUNCTION std::size_t Store::bytes_due() const {
  return sum_over_indexes([](const auto& index) { return index.bytes_due(); });
}

[[gnu::noinline]] PERFHIST_FUNCTION Source Store::with_stable_name(Source source, bool is_stable) {
  source.stable_function = source.function;
  source.stable_mark = kEmptyString;
  source.ends_in_offset = !before_offset(tables_.strings[source.function]).empty();
  if (is_stable) return source;
  if (const std::optional<StableName> stable = stable_name_of(tables_.strings[source.function])) {
    source.stable_function = intern(stable->name);
    source.stable_mark = intern(stable->mark);
  }
  return source;
}

}  // namespace PERFHIST_NAMESPACE::detail
