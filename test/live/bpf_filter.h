/* A BPF program that only wastes time, for a test's own socket. */
#ifndef PERFHIST_TEST_BPF_FILTER_H
#define PERFHIST_TEST_BPF_FILTER_H
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Type information whose type 3 is `int name(void)`. Returns its descriptor. */
static int load_function_type(const char* name) {
  struct {
    struct btf_header header;
    uint32_t types[10];
    char texts[64];
  } btf = {
      {BTF_MAGIC, BTF_VERSION, 0, sizeof btf.header, 0, sizeof btf.types, sizeof btf.types, sizeof btf.texts},
      {1, BTF_KIND_INT << 24, 4, 32, 0, BTF_KIND_FUNC_PROTO << 24, 1, 5, BTF_KIND_FUNC << 24, 2},
      "\0int"};
  strncpy(btf.texts + 5, name, sizeof btf.texts - 6);
  union bpf_attr attr;
  memset(&attr, 0, sizeof attr);
  attr.btf = (uintptr_t)&btf;
  attr.btf_size = sizeof btf;
  return (int)syscall(SYS_bpf, BPF_BTF_LOAD, &attr, sizeof attr);
}

/* Returns its descriptor, or -1. A name that is too long for a program is given as that of its function. */
static int load_filter(const char* name) {
  enum { LENGTH = 2000 };
  static struct bpf_insn code[LENGTH] = {{.code = BPF_LDX | BPF_MEM | BPF_W, .src_reg = BPF_REG_1}};
  for (int i = 1; i < LENGTH - 2; ++i) code[i] = (struct bpf_insn){.code = BPF_ALU64 | BPF_MUL | BPF_X};
  code[LENGTH - 2] = (struct bpf_insn){.code = BPF_ALU64 | BPF_MOV | BPF_K}; /* Drops the packet. */
  code[LENGTH - 1] = (struct bpf_insn){.code = BPF_JMP | BPF_EXIT};
  union bpf_attr attr;
  memset(&attr, 0, sizeof attr);
  attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
  attr.insns = (uintptr_t)code;
  attr.insn_cnt = LENGTH;
  attr.license = (uintptr_t)"";
  memcpy(attr.prog_name, name, strnlen(name, sizeof attr.prog_name - 1));
  const struct bpf_func_info function = {.type_id = 3};
  const int types = strlen(name) < sizeof attr.prog_name ? -1 : load_function_type(name);
  if (types >= 0) {
    attr.prog_btf_fd = (uint32_t)types;
    attr.func_info = (uintptr_t)&function;
    attr.func_info_cnt = 1;
    attr.func_info_rec_size = sizeof function;
  }
  const int program = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof attr);
  if (types >= 0) close(types);
  return program;
}

#endif
