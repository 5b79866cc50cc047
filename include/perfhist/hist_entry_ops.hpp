// Data of a host's own on each entry of a hists.
#pragma once
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "perfhist/hists.hpp"
#include "perfhist/row.hpp"

namespace PERFHIST_NAMESPACE {

/// Each entry gets a value-initialised `Extension`. The ops have `add_row`, or `nesting` and `add_inner`, or
/// all three; the other members are optional. They are called in this order, and a failure fails the hists.
///
///     Status init(Extension&);
///     Status add_row(Extension&, const Row&);              // Once for each row that counts in the entry.
///     Nesting<InnerOps> nesting();                         // How to group those rows into an inner hists.
///     Status add_inner(Extension&, ExtendedHists<InnerOps::Extension>);
///     bool comes_before(const Extension&, const Extension&);  // Orders siblings, before the usual order.
template <typename Ops>
concept HistEntryOps = std::default_initializable<typename Ops::Extension> &&
                       (requires(Ops& ops, typename Ops::Extension& extension, const Row& row) {
                         { ops.add_row(extension, row) } -> std::same_as<Status>;
                       } || requires(Ops& ops) { ops.nesting().ops; });

/// Ops for an inner hists that needs no extension.
struct NoEntryOps {
  struct Extension {};
  static Status add_row(Extension& /*extension*/, const Row& /*row*/) { return {}; }
};

/// An inner hists for each entry. It is flat, has the outer one's view, and groups each of the entry's rows
/// by the row's own leaf. All inner hists share one storage, so each costs about as much as its entries.
template <typename Ops = NoEntryOps>
struct Nesting {
  std::string sort = {};  ///< These two are as in `HistsOptions`.
  std::string order = {};
  Ops ops = {};  ///< They may nest again.
};

template <typename Extension>
struct ExtendedHists {
  struct Item : Hists::Item {
    const Extension& extension;
  };

  Item operator[](std::uint32_t index) const { return {hists[index], extensions[index]}; }
  detail::IndexIterator<ExtendedHists, Item> begin() const { return {*this, 0}; }
  detail::IndexIterator<ExtendedHists, Item> end() const { return {*this, hists.size()}; }

  Hists hists;
  std::vector<Extension> extensions = {};  ///< By entry.
};

namespace detail {

/// A host's ops and extensions, without their types. Entries are numbered as they were made, not in output
/// order.
class AnyExtender {
 public:
  virtual ~AnyExtender() = default;
  virtual Status make_extensions(std::uint32_t nr_entries) = 0;
  virtual Status add_row(EntryId entry, const Row& row) = 0;
  virtual Status add_inner(EntryId entry, Hists hists) = 0;

  bool sees_rows = false;
  std::function<bool(EntryId, EntryId)> comes_before;  ///< May be empty.
  AnyExtender* inner = nullptr;
  std::string inner_sort, inner_order;
};

Result<Hists> create_extended(Evsel& evsel, const HistsOptions& options, AnyExtender& extender);

template <typename Ops>
using ExtensionOf = typename std::remove_reference_t<std::unwrap_reference_t<Ops>>::Extension;

template <typename Ops>
concept Nests = requires(Ops& ops) { ops.nesting().ops; };

template <typename Ops>
concept CanExtend = HistEntryOps<Ops> && std::move_constructible<typename Ops::Extension> &&
                    !std::same_as<typename Ops::Extension, bool>;

/// `Given` is ops, or a `std::reference_wrapper` of them.
template <typename Given>
class Extender final : public AnyExtender {
  using Ops = std::remove_reference_t<std::unwrap_reference_t<Given>>;
  using Extension = typename Ops::Extension;
  static constexpr bool kSeesRows =
      requires(Ops& ops, Extension& extension, const Row& row) { ops.add_row(extension, row); };

  // A member that cannot be called as the ops' comment shows would otherwise be passed over without a word.
  static_assert(kSeesRows || !requires { &Ops::add_row; }, "add_row must take (Extension&, const Row&)");
  static_assert(
      requires(Ops& ops, Extension& extension) { ops.init(extension); } || !requires { &Ops::init; },
      "init must take (Extension&), and be const if the ops are");
  static_assert(
      requires(Ops& ops, const Extension& a) { ops.comes_before(a, a); } || !requires { &Ops::comes_before; },
      "comes_before must take two const Extension&, and be const if the ops are");
  static_assert(
      Nests<Ops> || !requires { &Ops::add_inner; }, "add_inner needs `Nesting<InnerOps> nesting()`");

 public:
  explicit Extender(Given given) : given_(std::move(given)) {
    sees_rows = kSeesRows;
    if constexpr (requires(const Extension& a) { ops().comes_before(a, a); })
      comes_before = [this](EntryId a, EntryId b) { return ops().comes_before(unlisted_[a], unlisted_[b]); };
    if constexpr (Nests<Ops>) {
      auto nesting = ops().nesting();
      inner_sort = std::move(nesting.sort);
      inner_order = std::move(nesting.order);
      inner =
          (owned_inner_ = std::make_unique<Extender<decltype(nesting.ops)>>(std::move(nesting.ops))).get();
    }
  }

  /// Moves out the extensions of the entries of `hists`.
  ExtendedHists<Extension> collect(Hists hists) {
    ExtendedHists<Extension> result{std::move(hists)};
    result.extensions.reserve(result.hists.size());
    for (std::uint32_t index = 0; index < result.hists.size(); ++index)
      result.extensions.push_back(std::move(unlisted_[Access::entry_id(result.hists, index)]));
    return result;
  }

 private:
  Ops& ops() { return given_; }

  Status make_extensions(std::uint32_t nr_entries) override {
    unlisted_ = std::vector<Extension>(nr_entries);
    if constexpr (requires(Extension& extension) { ops().init(extension); }) {
      for (Extension& extension : unlisted_) PERFHIST_TRY(ops().init(extension));
    }
    return {};
  }

  Status add_row([[maybe_unused]] EntryId entry, [[maybe_unused]] const Row& row) override {
    if constexpr (kSeesRows) PERFHIST_TRY(ops().add_row(unlisted_[entry], row));
    return {};
  }

  Status add_inner([[maybe_unused]] EntryId entry, [[maybe_unused]] Hists hists) override {
    if constexpr (Nests<Ops>) {
      auto& typed = static_cast<Extender<decltype(ops().nesting().ops)>&>(*inner);
      PERFHIST_TRY(ops().add_inner(unlisted_[entry], typed.collect(std::move(hists))));
    }
    return {};
  }

  Given given_;
  std::vector<Extension> unlisted_;
  std::unique_ptr<AnyExtender> owned_inner_;
};

}  // namespace detail

/// As `create_hists`, with an extension for each entry. The ops are copied or moved; to have your own object
/// called, pass `std::ref(ops)`.
template <typename Ops>
Result<ExtendedHists<detail::ExtensionOf<Ops>>> create_hists([[maybe_unused]] Evsel& evsel,
                                                             [[maybe_unused]] const HistsOptions& options,
                                                             [[maybe_unused]] Ops ops) {
  if constexpr (detail::CanExtend<std::remove_reference_t<std::unwrap_reference_t<Ops>>>) {
    detail::Extender<Ops> extender(std::move(ops));
    Result<Hists> hists = detail::create_extended(evsel, options, extender);
    if (!hists.ok()) return hists.status();
    return extender.collect(*std::move(hists));
  } else {
    static_assert(
        sizeof(Ops) == 0,
        "entry ops need `Status add_row(Extension&, const Row&)` or `nesting()`, and an Extension that is "
        "default-constructible, movable and not bool; hold a mutex or an atomic by std::unique_ptr");
    return Status();
  }
}

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/hist_entry_ops.ipp"
#endif
