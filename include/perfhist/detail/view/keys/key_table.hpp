#pragma once
// The table of sort keys.
#include <absl/strings/str_join.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/detail/base/absl_text.hpp"
#include "perfhist/detail/view/keys/branch.hpp"
#include "perfhist/detail/view/keys/context.hpp"
#include "perfhist/detail/view/keys/field.hpp"
#include "perfhist/detail/view/keys/label.hpp"
#include "perfhist/detail/view/keys/memory.hpp"
#include "perfhist/detail/view/keys/parent.hpp"
#include "perfhist/detail/view/keys/size.hpp"
#include "perfhist/detail/view/keys/sort_list.hpp"
#include "perfhist/detail/view/keys/span.hpp"
#include "perfhist/detail/view/keys/srcfunc.hpp"
#include "perfhist/detail/view/keys/srcline.hpp"
#include "perfhist/detail/view/keys/state.hpp"
#include "perfhist/detail/view/keys/symbol.hpp"
#include "perfhist/sort_key.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The keys that perf 6.1 has too, in the order of `perf report -h`. As there, a prefix selects the first.
inline constexpr const KeyDefinition* kPerfKeys[] = {&keys::pid,
                                                     &keys::comm,
                                                     &keys::dso,
                                                     &keys::symbol,
                                                     &keys::parent,
                                                     &keys::cpu,
                                                     &keys::socket,
                                                     &keys::srcline,
                                                     &keys::srcfile,
                                                     &keys::local_weight,
                                                     &keys::weight,
                                                     &keys::symbol_size,
                                                     &keys::dso_size,
                                                     &keys::time,
                                                     &keys::local_ins_lat,
                                                     &keys::ins_lat,
                                                     &keys::local_p_stage_cyc,
                                                     &keys::p_stage_cyc,
                                                     &keys::dso_from,
                                                     &keys::dso_to,
                                                     &keys::symbol_from,
                                                     &keys::symbol_to,
                                                     &keys::mispredict,
                                                     &keys::abort,
                                                     &keys::in_tx,
                                                     &keys::cycles,
                                                     &keys::srcline_from,
                                                     &keys::srcline_to,
                                                     &keys::addr_from,
                                                     &keys::addr_to,
                                                     &keys::symbol_daddr,
                                                     &keys::dso_daddr,
                                                     &keys::locked,
                                                     &keys::tlb,
                                                     &keys::mem,
                                                     &keys::snoop,
                                                     &keys::dcacheline,
                                                     &keys::symbol_iaddr,
                                                     &keys::phys_daddr,
                                                     &keys::data_page_size,
                                                     &keys::blocked};

/// A prefix selects one of these only if it fits no other key.
inline constexpr const KeyDefinition* kOwnKeys[] = {&keys::tid,     &keys::tgid,  &keys::symoff,
                                                    &keys::srcfunc, &keys::state, &keys::label,
                                                    &keys::field,   &keys::span,  &keys::request};

/// Keys of perf's that we lack, and that would win a prefix there.
inline constexpr std::string_view kMissingKeys[] = {"transaction", "ipc_null", "addr"};

inline std::string names_of(const std::vector<const KeyDefinition*>& keys) {
  return absl::StrJoin(keys, ", ", [](std::string* names, const KeyDefinition* definition) {
    names->append(definition->key.name).append(definition->takes_argument ? ":KEY" : "");
  });
}

/// `spelling` is a name or a prefix of one, with `:ARGUMENT` if the key takes one.
inline Result<const KeyDefinition*> find_key_definition(std::string_view spelling) {
  const std::size_t colon = spelling.find(':');
  const bool has_argument = colon != std::string_view::npos && colon + 1 < spelling.size();
  const std::string_view prefix = has_argument ? spelling.substr(0, colon) : spelling;
  const auto fits_name = [&](std::string_view name) { return abbreviates(prefix, name); };
  const auto fits = [&](const KeyDefinition* definition) {
    return definition->takes_argument == has_argument && fits_name(definition->key.name);
  };
  const auto* in_perf = std::ranges::find_if(kPerfKeys, fits);
  if (in_perf != std::end(kPerfKeys) && std::ranges::none_of(kMissingKeys, fits_name)) return *in_perf;

  std::vector<const KeyDefinition*> all(std::begin(kPerfKeys), std::end(kPerfKeys)), fitting;
  all.insert(all.end(), std::begin(kOwnKeys), std::end(kOwnKeys));
  std::copy_if(all.begin(), all.end(), std::back_inserter(fitting), fits);
  if (fitting.size() == 1) return fitting[0];
  const std::string key = " sort key '" + std::string(spelling) + "'; ";
  return Status{ErrorCode::invalid, fitting.empty() ? "unknown" + key + "the keys are " + names_of(all)
                                                    : "ambiguous" + key + "it could be " + names_of(fitting)};
}

}  // namespace PERFHIST_NAMESPACE::detail
