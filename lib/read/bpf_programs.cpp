#include "read/bpf_programs.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <linux/bpf.h>
#include <linux/btf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "objects/find/process.hpp"
#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

/// The kernel refuses a `bpf_attr` unless all bytes that the command does not use are 0.
bpf_attr empty_bpf_attr() {
  bpf_attr attr;
  std::memset(&attr, 0, sizeof attr);
  return attr;
}

int call_bpf(int command, bpf_attr& attr) {
  return static_cast<int>(syscall(SYS_bpf, command, &attr, sizeof attr));
}

std::uint64_t address_for_bpf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// Fills in what the kernel knows of a program or of a BTF object. `command` opens that kind by its id.
template <typename Info>
bool get_bpf_info(int command, std::uint32_t id, Info& info) {
  bpf_attr attr = empty_bpf_attr();
  attr.start_id = id;
  const int descriptor = call_bpf(command, attr);
  if (descriptor < 0) return false;
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  attr = empty_bpf_attr();
  attr.info.bpf_fd = static_cast<std::uint32_t>(descriptor);
  attr.info.info_len = sizeof info;
  attr.info.info = address_for_bpf(&info);
  return call_bpf(BPF_OBJ_GET_INFO_BY_FD, attr) == 0;
}

/// The names of a BTF object's types, by id. They end at a kind of type that is newer than this code.
std::vector<std::string> btf_type_names(std::uint32_t id) {
  // By kind: the bytes that follow a type, once and for each of its members.
  constexpr std::array<std::array<std::uint8_t, 2>, 20> kTails{
      {{0, 0}, {4, 0}, {0, 0}, {12, 0}, {0, 12}, {0, 12}, {0, 8}, {0, 0}, {0, 0}, {0, 0},
       {0, 0}, {0, 0}, {0, 0}, {0, 8},  {4, 0},  {0, 12}, {0, 0}, {4, 0}, {0, 0}, {0, 12}}};
  bpf_btf_info sizes{}, info{};
  if (!get_bpf_info(BPF_BTF_GET_FD_BY_ID, id, sizes) || sizes.btf_size < sizeof(btf_header)) return {};
  std::string bytes(sizes.btf_size, '\0');
  info.btf = address_for_bpf(bytes.data());
  info.btf_size = sizes.btf_size;
  if (!get_bpf_info(BPF_BTF_GET_FD_BY_ID, id, info)) return {};

  btf_header header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  const std::size_t first = std::size_t{header.hdr_len} + header.type_off;
  const std::size_t end = std::min(first + header.type_len, bytes.size());
  std::vector<std::string> names(1);  // The id 0 is `void`.
  btf_type type{};
  for (std::size_t at = first; at + sizeof type <= end;) {
    std::memcpy(&type, &bytes[at], sizeof type);
    const std::size_t kind = BTF_INFO_KIND(type.info);
    const std::size_t name = std::size_t{header.hdr_len} + header.str_off + type.name_off;
    if (kind >= kTails.size() || name >= bytes.size()) break;
    names.emplace_back(kind == BTF_KIND_FUNC ? &bytes[name] : "");
    at += sizeof type + kTails[kind][0] + std::size_t{kTails[kind][1]} * BTF_INFO_VLEN(type.info);
  }
  return names;
}

}  // namespace

bool may_list_bpf_programs() {
  return objects::status_number("/proc/thread-self", "Seccomp").value_or(1) == 0;
}

std::vector<std::uint32_t> bpf_program_ids() {
  std::vector<std::uint32_t> ids;
  for (bpf_attr attr = empty_bpf_attr(); call_bpf(BPF_PROG_GET_NEXT_ID, attr) == 0;
       attr.start_id = ids.back())
    ids.push_back(attr.next_id);
  return ids;
}

std::vector<proc::KernelCode> bpf_functions(std::uint32_t id) {
  bpf_prog_info counts{}, info{};
  if (!get_bpf_info(BPF_PROG_GET_FD_BY_ID, id, counts)) return {};
  const std::uint32_t count = counts.nr_jited_ksyms;
  std::vector<std::uint64_t> starts(count);
  std::vector<std::uint32_t> sizes(count);
  std::vector<std::array<char, BPF_TAG_SIZE>> tags(count);
  std::vector<bpf_func_info> types(count);
  info.nr_jited_ksyms = info.nr_jited_func_lens = info.nr_prog_tags = info.nr_func_info = count;
  info.jited_ksyms = address_for_bpf(starts.data());
  info.jited_func_lens = address_for_bpf(sizes.data());
  info.prog_tags = address_for_bpf(tags.data());
  info.func_info = address_for_bpf(types.data());
  info.func_info_rec_size = sizeof(bpf_func_info);
  if (count == 0 || !get_bpf_info(BPF_PROG_GET_FD_BY_ID, id, info)) return {};

  const std::vector<std::string> type_names =
      info.btf_id != 0 ? btf_type_names(info.btf_id) : std::vector<std::string>();
  std::vector<proc::KernelCode> functions;
  for (std::uint32_t index = 0; index < count; ++index) {
    if (starts[index] == 0 || sizes[index] == 0) continue;  // Hidden.
    std::string name = count == 1 ? std::string(info.name, strnlen(info.name, sizeof info.name)) : "F";
    if (const std::uint32_t type = types[index].type_id; type != 0 && type < type_names.size())
      name = type_names[type];
    functions.push_back({.start = starts[index],
                         .end = starts[index] + sizes[index],
                         .name = absl::StrCat("bpf_prog_", to_hex({tags[index].data(), BPF_TAG_SIZE}),
                                              name.empty() ? "" : "_", name)});
  }
  return functions;
}

}  // namespace PERFHIST_NAMESPACE::read
