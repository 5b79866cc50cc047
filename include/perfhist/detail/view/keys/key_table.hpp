#pragma once
// The table of sort keys.
#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "perfhist/detail/view/keys/branch.hpp"
#include "perfhist/detail/view/keys/context.hpp"
#include "perfhist/detail/view/keys/field.hpp"
#include "perfhist/detail/view/keys/label.hpp"
#include "perfhist/detail/view/keys/memory.hpp"
#include "perfhist/detail/view/keys/parent.hpp"
#include "perfhist/detail/view/keys/size.hpp"
#include "perfhist/detail/view/keys/srcfunc.hpp"
#include "perfhist/detail/view/keys/srcline.hpp"
#include "perfhist/detail/view/keys/state.hpp"
#include "perfhist/detail/view/keys/symbol.hpp"
#include "perfhist/sort_key.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A prefix selects the first key that it fits, so a new key goes last.
inline constexpr std::array kSortKeys = {
    &keys::pid,                //
    &keys::comm,               //
    &keys::dso,                //
    &keys::symbol,             //
    &keys::parent,             //
    &keys::cpu,                //
    &keys::time,               //
    &keys::tid,                //
    &keys::tgid,               //
    &keys::label,              //
    &keys::srcline,            //
    &keys::srcfile,            //
    &keys::symoff,             //
    &keys::dso_from,           //
    &keys::dso_to,             //
    &keys::symbol_from,        //
    &keys::symbol_to,          //
    &keys::addr_from,          //
    &keys::addr_to,            //
    &keys::srcline_from,       //
    &keys::srcline_to,         //
    &keys::mispredict,         //
    &keys::in_tx,              //
    &keys::abort,              //
    &keys::cycles,             //
    &keys::local_weight,       //
    &keys::weight,             //
    &keys::local_ins_lat,      //
    &keys::ins_lat,            //
    &keys::local_p_stage_cyc,  //
    &keys::p_stage_cyc,        //
    &keys::mem,                //
    &keys::snoop,              //
    &keys::tlb,                //
    &keys::locked,             //
    &keys::blocked,            //
    &keys::symbol_daddr,       //
    &keys::dso_daddr,          //
    &keys::dcacheline,         //
    &keys::phys_daddr,         //
    &keys::data_page_size,     //
    &keys::symbol_iaddr,       //
    &keys::srcfunc,            //
    &keys::symbol_size,        //
    &keys::dso_size,           //
    &keys::socket,             //
    &keys::state,              //
    &keys::field,              //
};

inline bool abbreviates(std::string_view prefix, std::string_view name) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
  return !prefix.empty() && prefix.size() <= name.size() &&
         std::equal(prefix.begin(), prefix.end(), name.begin(),
                    [&](char a, char b) { return lower(a) == b; });
}

/// `spelling` is a name or a prefix of one, with `:ARGUMENT` if the key takes one.
inline Result<const KeyDefinition*> find_key_definition(std::string_view spelling) {
  const std::size_t colon = spelling.find(':');
  const bool has_argument = colon != std::string_view::npos && colon + 1 < spelling.size();
  std::string known;
  for (const KeyDefinition* definition : kSortKeys) {
    const std::string_view name = has_argument ? spelling.substr(0, colon) : spelling;
    if (definition->takes_argument == has_argument && abbreviates(name, definition->key.name))
      return definition;
    known.append(known.empty() ? "" : ", ")
        .append(definition->key.name)
        .append(definition->takes_argument ? ":KEY" : "");
  }
  return Status{ErrorCode::invalid,
                "unknown sort key '" + std::string(spelling) + "'; the keys are " + known};
}

}  // namespace PERFHIST_NAMESPACE::detail
